import type { Adapter } from "./adapter.js";
import { AGENT_HOME, MOUNTED, PLACEHOLDER_KEY, RELAY_URL, TASK_FILE } from "./places.js";

export const RULES_FILE = "AGENTS.md";

export function commandAgent(command: string): Adapter {
  return {
    title: "The agent's command",
    launch: ({ model }) => ({
      command,
      variables: {
        PAWL_TASK_FILE: `${AGENT_HOME}/${TASK_FILE}`,
        PAWL_RULES_FILE: `${AGENT_HOME}/${RULES_FILE}`,
        PAWL_PROGRAM: MOUNTED.program,
        PAWL_MODEL: model,
        OPENAI_BASE_URL: `${RELAY_URL}/v1`,
        OPENAI_API_KEY: PLACEHOLDER_KEY,
        ANTHROPIC_BASE_URL: RELAY_URL,
        ANTHROPIC_API_KEY: PLACEHOLDER_KEY,
      },
    }),
  };
}
