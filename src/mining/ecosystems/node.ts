import { DEPENDENCIES } from "../../sandbox/dependencies.js";
import type { Ecosystem } from "./ecosystem.js";

/** The folder of an installation that mirrors the project's `node_modules` folders. */
export const NODE_MODULES_MIRROR = "project";

const INSTALL = `if [ -f pnpm-lock.yaml ]; then npx --yes pnpm@10 install --frozen-lockfile
elif [ -f yarn.lock ]; then YARN_NODE_LINKER=node-modules npx --yes yarn@1 install --frozen-lockfile
elif [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then npm ci --no-audit --no-fund
else npm install --no-audit --no-fund
fi`;

const RUNNERS: [dependency: RegExp, command: string][] = [
  [/"vitest"\s*:/, "npx vitest run --reporter=verbose {tests}"],
  [/"(ts-)?jest"\s*:/, "npx jest --verbose --runTestsByPath {tests}"],
];

export const typescript: Ecosystem = {
  language: "typescript",
  programs: ["node"],
  markers: ["package.json"],
  source: /\.[cm]?[jt]sx?$/,
  test: /(\.(test|spec)|(^|\/)__tests__\/[^/]+)\.[cm]?[jt]sx?$/,
  manifest:
    /(?<!(fixtures|node_modules)\/.*)(^|\/)package\.json$|^(package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-(lock|workspace)\.yaml)$/,
  declarations: [
    /^(export )?(default )?(abstract |async )?(function\*?|class|interface|type|enum) (?<name>[\w$]+)/,
    /^export (const|let) (?<name>[\w$]+)/,
    /^ {2,4}((public|static|async|get|set) )*(?!(if|for|while|switch|catch)\b)(?<name>[\w$]+)(<.*>)?\([^()]*\)(: .*)? \{$/,
  ],
  registry: {
    variables: /^(npm_config_|NPM_CONFIG_|NPM_TOKEN$|YARN_|COREPACK_|NODE_EXTRA_CA_CERTS$)/,
    files: ["~/.npmrc", "~/.yarnrc", "~/.yarnrc.yml"],
  },
  setup: {
    install: INSTALL,
    after: `mkdir ${DEPENDENCIES}/${NODE_MODULES_MIRROR}
find . -name node_modules -type d -prune -exec cp -a --parents -t ${DEPENDENCIES}/${NODE_MODULES_MIRROR} {} +`,
  },
  variables: { npm_config_offline: "true", npm_config_update_notifier: "false" },
  beforeTests: "export CI=true NO_COLOR=1",
  testCommand: ({ manifest }) =>
    RUNNERS.find(([dependency]) => dependency.test(manifest("package.json")))?.[1],
};

export const javascript: Ecosystem = { ...typescript, language: "javascript" };
