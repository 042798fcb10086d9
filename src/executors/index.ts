import type { KnownAgent, OutsideAgent } from "../domain/agent-settings.js";
import type { Adapter, Program } from "./adapter.js";
import { claudeCode } from "./claude-code/program.js";
import { codex } from "./codex/program.js";
import { commandAgent } from "./command.js";

export const PROGRAMS: Record<KnownAgent, Program> = {
  "claude-code": claudeCode,
  codex,
};

/** The settings' schema has checked that there is a name or a command. */
export function adapterFor({ name, command }: OutsideAgent): Adapter {
  return name ? PROGRAMS[name] : commandAgent(command as string);
}
