import { DEPENDENCIES } from "../../sandbox/dependencies.js";
import type { Ecosystem } from "./ecosystem.js";

const CARGO_HOME = `${DEPENDENCIES}/cargo`;

export const rust: Ecosystem = {
  language: "rust",
  programs: ["rustc"],
  markers: ["Cargo.toml"],
  source: /\.rs$/,
  test: /(^|\/)tests\/.*\.rs$|(^|\/|_)tests?\.rs$/,
  manifest: /(^|\/)Cargo\.(toml|lock)$/,
  declarations: [
    /^\s*(pub(\([^)]*\))? )?((async|const|unsafe) )*(fn|struct|enum|trait|type|const|static|mod) (?<name>\w+)/,
  ],
  registry: {
    variables: /^CARGO_(REGISTRY|REGISTRIES|HTTP|NET)_/,
    files: ["~/.cargo/config.toml", "~/.cargo/config", "~/.cargo/credentials.toml"],
  },
  setup: {
    install: "cargo fetch",
    // Vendored crates work without the settings of the registry that they came from.
    after: `mkdir ${CARGO_HOME}
cargo vendor --respect-source-config ${DEPENDENCIES}/crates >${CARGO_HOME}/config.toml`,
  },
  variables: { CARGO_HOME, CARGO_NET_OFFLINE: "true", CARGO_TARGET_DIR: "/tmp/target" },
  testCommand: () => "cargo test --workspace --tests --no-fail-fast",
};
