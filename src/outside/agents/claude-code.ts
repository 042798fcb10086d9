import { join } from "node:path";
import { AGENT_HOME, MOUNTED, PLACEHOLDER_KEY, RELAY_URL } from "../places.js";
import { type Adapter, PATIENCE_MS } from "./adapter.js";
import { isNative, platformPackage } from "./native.js";

const NPM_PACKAGE = "@anthropic-ai/claude-code";

const OPTIONS = [
  "--print",
  "--no-session-persistence",
  "--permission-mode bypassPermissions",
  // The harness stands in for the repository's own rules, skills, hooks and servers.
  "--setting-sources user",
  "--strict-mcp-config",
  "--disallowedTools WebSearch,WebFetch",
];

export const claudeCode: Adapter = {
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
  rulesFile: "CLAUDE.md",
  listsSkills: false,
  skillMention: ({ name }) => `\n- ${name}`,
  escapeTask: (instruction) => (/^\s*\//.test(instruction) ? `Task:\n${instruction}` : instruction),
  launch: ({ model, commandTimeoutSeconds }) => ({
    command: `exec ${MOUNTED.program} ${OPTIONS.join(" ")}`,
    variables: {
      CLAUDE_CONFIG_DIR: AGENT_HOME,
      ANTHROPIC_BASE_URL: RELAY_URL,
      ANTHROPIC_API_KEY: PLACEHOLDER_KEY,
      ANTHROPIC_MODEL: model,
      API_TIMEOUT_MS: String(PATIENCE_MS),
      API_FORCE_IDLE_TIMEOUT: "0",
      CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: String(PATIENCE_MS),
      BASH_DEFAULT_TIMEOUT_MS: String(Math.ceil(commandTimeoutSeconds * 1000)),
      BASH_MAX_TIMEOUT_MS: String(Math.ceil(commandTimeoutSeconds * 1000)),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      // Without this it refuses bypassPermissions to root, the user of most images.
      IS_SANDBOX: "1",
    },
  }),
};
