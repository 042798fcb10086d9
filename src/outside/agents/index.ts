import type { OutsideAgent } from "../../domain/agent-settings.js";
import type { Adapter } from "./adapter.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { commandAgent } from "./command.js";

const KNOWN = { "claude-code": claudeCode, codex };

/** The settings' schema has checked that there is a name or a command. */
export function adapterFor({ name, command }: OutsideAgent): Adapter {
  return name ? KNOWN[name] : commandAgent(command as string);
}
