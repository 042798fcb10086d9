import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { stringify } from "smol-toml";
import { textFile } from "../../domain/files.js";
import { asObject } from "../../models/json.js";
import { packagePath } from "../../system/paths.js";
import { quote } from "../../system/shell.js";
import { PATIENCE_MS, type Program } from "../adapter.js";
import type { Folder } from "../layout.js";
import { isNative, platformPackage } from "../native.js";
import {
  AGENT_HOME,
  MOUNTED,
  PLACEHOLDER_KEY,
  PROGRAM_FOLDER,
  PROGRAM_HOME,
  RELAY_URL,
} from "../places.js";
import { readSettings } from "../settings-file.js";
import { codexLayout } from "./layout.js";
import { codexMemory } from "./memory.js";

const NPM_PACKAGE = "@openai/codex";
const EXECUTABLE = `${MOUNTED.program}/bin/codex`;
const TARGET = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl`;

const SCRIPT_RUNNER = "/pawl/codex-script.mjs";
/** Other tools, and what an earlier script stored. A method of the same name is no concern. */
const BEYOND_THE_RUNNER =
  /(?<![\w./])(tools(\[|\.(?!exec_command\b|apply_patch\b)\w+\()|(store|load|yield_control)\()/;

// Not --ephemeral: a subagent is given its parent's conversation from the session file.
const OPTIONS = [
  "--skip-git-repo-check",
  // Codex's own sandbox needs namespaces, which Pawl's does not allow.
  "--dangerously-bypass-approvals-and-sandbox",
  // A user grants these two once, and the project's settings and hooks count only after that.
  "--trust",
  "--dangerously-bypass-hook-trust",
  // On the command line, since the project's settings outrank the user's.
  "--config web_search=disabled",
].join(" ");

const CONFIGURATION = {
  model_provider: "pawl",
  model_providers: {
    pawl: {
      name: "Pawl",
      base_url: `${RELAY_URL}/v1`,
      env_key: "PAWL_API_KEY",
      wire_api: "responses",
      stream_idle_timeout_ms: PATIENCE_MS,
    },
  },
};

export const codex: Program = {
  title: "Codex",
  provider: "openai",
  program: {
    name: "codex",
    npmPackage: NPM_PACKAGE,
    /** The folder with bin/codex and the programs that it starts. */
    async mountFor(executable): Promise<string | undefined> {
      if (await isNative(executable)) {
        const root = dirname(dirname(executable));
        const isPackage = basename(executable) === "codex" && existsSync(join(root, "codex-path"));
        return isPackage ? root : undefined;
      }
      const folder = platformPackage(NPM_PACKAGE, executable);
      return folder && join(folder, "vendor", TARGET);
    },
  },
  layout: codexLayout,
  memory: codexMemory,
  replay: {
    // Codex applies a patch when it is started under this name.
    files: [{ kind: "symlink", path: "bin/apply_patch", target: EXECUTABLE }],
    mounts: { [SCRIPT_RUNNER]: packagePath("dist/src/executors/codex/script.js") },
    prelude: `export PATH=${AGENT_HOME}/bin:${MOUNTED.program}/codex-path:$PATH CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS=1`,
    commandFor({ name, args: { input } }): string | undefined {
      if (name !== "exec" || typeof input !== "string" || BEYOND_THE_RUNNER.test(input))
        return undefined;
      return `printf %s ${quote(input)} | ${MOUNTED.runtime} ${SCRIPT_RUNNER}`;
    },
  },
  launch: ({ model, folder }) => ({
    command: `exec ${EXECUTABLE} exec ${OPTIONS} --model=${quote(model)} -`,
    variables: { CODEX_HOME: PROGRAM_HOME, PAWL_API_KEY: PLACEHOLDER_KEY },
    files: [
      textFile(
        `${PROGRAM_FOLDER}/config.toml`,
        stringify({ ...CONFIGURATION, mcp_servers: absentServers(folder) }),
      ),
    ],
  }),
};

/** A project may only switch a server of its user's own on or off. Codex does not start unless that exists. */
function absentServers(folder: Folder): object {
  const servers = Object.entries(
    asObject(readSettings(folder, ".codex/config.toml").values.mcp_servers),
  );
  const absent = servers.filter(([, server]) => !asObject(server).command && !asObject(server).url);
  return Object.fromEntries(absent.map(([name]) => [name, { command: "false", enabled: false }]));
}
