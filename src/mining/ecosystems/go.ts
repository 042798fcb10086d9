import { posix } from "node:path";
import { DEPENDENCIES } from "../../sandbox/dependencies.js";
import { quote } from "../../system/shell.js";
import { copyOnFirstUse, type Ecosystem, wrap } from "./ecosystem.js";

const MODULES = `${DEPENDENCIES}/go-modules`;
const OTHERS_PACKAGES =
  "{{if and (not .ForTest) (or .Standard (and .Module (not .Module.Main) (not .Module.Replace)))}}{{.ImportPath}}{{end}}";

// Without compiled packages, every sandbox would first build the standard library.
const COMPILE_OTHERS = `export GOCACHE=${DEPENDENCIES}/go-build
mkdir -p "$GOCACHE"
go list -e -deps -test -f '${OTHERS_PACKAGES}' ./... | xargs -r go build || true`;

export const go: Ecosystem = {
  language: "go",
  programs: ["go"],
  markers: ["go.mod", "go.work"],
  source: /\.go$/,
  test: /_test\.go$/,
  manifest: /(?<!testdata\/.*)(^|\/)go\.(mod|sum|work|work\.sum)$/,
  declarations: [/^func (\([^)]*\) )?(?<name>\w+)/, /^(type|const|var) (?<name>\w+)/],
  registry: {
    variables: /^GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE|AUTH)$/,
    files: ["~/.config/go/env"],
  },
  setup: {
    before: `export GOMODCACHE=${MODULES} GOFLAGS=-modcacherw GOTOOLCHAIN=local`,
    install: "go mod download",
    after: `${COMPILE_OTHERS}\n${wrap("go", { prelude: copyOnFirstUse("go-build", "GOCACHE") })}`,
  },
  variables: {
    GOMODCACHE: MODULES,
    GOCACHE: "/tmp/go-build",
    GOPROXY: "off",
    GOTOOLCHAIN: "local",
  },
  beforeTests: "export GOFLAGS=-v",
  testCommand: ({ tests }) => {
    const packages = new Set(tests.map((path) => quote(`./${posix.dirname(path)}`)));
    return `go test -vet=off ${[...packages].join(" ")}`;
  },
};
