import type { KnownAgent, OutsideAgent } from "../domain/agent-settings.js";
import type { Adapter, Program } from "./adapter.js";
import { claudeCode } from "./claude-code/program.js";
import { codex } from "./codex/program.js";
import { commandAgent } from "./command.js";
import { geminiCli } from "./gemini-cli/program.js";
import { opencode } from "./opencode/program.js";

export const PROGRAMS: Record<KnownAgent, Program> = {
  "claude-code": claudeCode,
  codex,
  opencode,
  "gemini-cli": geminiCli,
};

/** The settings' schema has checked that there is a name or a command. */
export function adapterFor({ name, command }: OutsideAgent): Adapter {
  return name ? PROGRAMS[name] : commandAgent(command as string);
}
