import { join } from "node:path";
import { textFile } from "../../domain/files.js";
import {
  escapeSlashCommand,
  type Launch,
  LONGEST_COMMAND_SECONDS,
  PATIENCE_MS,
  type Program,
} from "../adapter.js";
import { isNative, platformPackage } from "../native.js";
import { AGENT_HOME, MOUNTED, PLACEHOLDER_KEY, PROGRAM_HOME, RELAY_URL } from "../places.js";
import { claudeCodeLayout } from "./layout.js";
import { claudeCodeMemory } from "./memory.js";

const NPM_PACKAGE = "@anthropic-ai/claude-code";
const SETTINGS_FILE = "settings.json";

const OPTIONS = [
  "--print",
  "--no-session-persistence",
  "--permission-mode bypassPermissions",
  `--settings ${AGENT_HOME}/${SETTINGS_FILE}`,
  "--disallowedTools WebSearch,WebFetch",
];

export const claudeCode: Program = {
  title: "Claude Code",
  provider: "anthropic",
  program: {
    name: "claude",
    npmPackage: NPM_PACKAGE,
    async mountFor(executable): Promise<string | undefined> {
      if (await isNative(executable)) return executable;
      const folder = platformPackage(NPM_PACKAGE, executable);
      return folder && join(folder, "claude");
    },
  },
  layout: claudeCodeLayout,
  memory: claudeCodeMemory,
  escapeTask: escapeSlashCommand,
  launch({ provider, model, commandTimeoutSeconds }): Launch {
    const connection = {
      ANTHROPIC_BASE_URL: RELAY_URL,
      ANTHROPIC_API_KEY: PLACEHOLDER_KEY,
      ANTHROPIC_MODEL: model,
      CLAUDE_CODE_USE_BEDROCK: "0",
      CLAUDE_CODE_USE_VERTEX: "0",
      CLAUDE_CODE_USE_FOUNDRY: "0",
      NO_PROXY: "127.0.0.1,localhost",
      API_TIMEOUT_MS: String(PATIENCE_MS),
      API_FORCE_IDLE_TIMEOUT: "0",
      CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: String(PATIENCE_MS),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // Each request then says whether it is a turn, a summary or a side call.
      CLAUDE_CODE_GATEWAY_HINT_HEADERS: "1",
      // It takes the gateway for Anthropic's own server, and the clouds refuse betas that they lack.
      ...(["bedrock", "vertex"].includes(provider) && {
        CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1",
      }),
    };
    // These outrank the project's settings, which may name the company's own gateway.
    const settings = {
      env: connection,
      apiKeyHelper: "",
      // Its own sandbox needs namespaces, which Pawl's does not allow.
      sandbox: { enabled: false },
      // For a project that forbids bypassPermissions. There, a person would approve these.
      permissions: { allow: ["Bash", "Edit", "Write", "NotebookEdit", "Skill"] },
    };
    const milliseconds = (seconds: number): string => String(Math.ceil(seconds * 1000));
    return {
      command: `exec ${MOUNTED.program} ${OPTIONS.join(" ")}`,
      files: [textFile(SETTINGS_FILE, JSON.stringify(settings))],
      variables: {
        ...connection,
        CLAUDE_CONFIG_DIR: PROGRAM_HOME,
        BASH_DEFAULT_TIMEOUT_MS: milliseconds(commandTimeoutSeconds),
        BASH_MAX_TIMEOUT_MS: milliseconds(Math.max(commandTimeoutSeconds, LONGEST_COMMAND_SECONDS)),
        // Without this it refuses bypassPermissions to root, the user of most images.
        IS_SANDBOX: "1",
      },
    };
  },
};
