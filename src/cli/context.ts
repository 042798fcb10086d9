import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { Pawl, type PawlEvent } from "../client/index.js";
import { renderEstimate } from "./render.js";
import { Terminal } from "./terminal.js";

export const EXIT = { done: 0, failed: 1, badInput: 2, budget: 3 } as const;
export const CONFIG_FILE = "pawl.yaml";

export type Context = { pawl: Pawl; terminal: Terminal };

/** Every command takes `--json`, and works through the library. */
export function act<Args extends unknown[]>(
  command: Command,
  handler: (context: Context, ...args: Args) => Promise<unknown>,
): void {
  command.option("--json", "print one JSON document").action(async (...args) => {
    const terminal = new Terminal(command.opts().json === true);
    const pawl = new Pawl({ onEvent: (event) => show(terminal, event) });
    try {
      await handler({ pawl, terminal }, ...(args as Args));
    } finally {
      await pawl.close();
    }
  });
}

function show(terminal: Terminal, event: PawlEvent): void {
  if (event.kind === "notice") terminal.notice(event.text);
  else if (event.kind === "estimate") terminal.notice(renderEstimate(event.estimate));
  else if (event.kind === "replay")
    terminal.progress("replay", `Replaying (${event.replays} begun)`);
  else terminal.progress("admission", `Checking tasks: ${event.checked} of ${event.total}`);
}

export function configOption(): Option {
  return new Option("--config <file>", `the configuration (default: ${CONFIG_FILE})`);
}

/** For commands that can do without a configuration. */
export function configIfAny(file: string | undefined): string | undefined {
  return file ?? (existsSync(CONFIG_FILE) ? CONFIG_FILE : undefined);
}

export function toNumber(text: string): number {
  const value = Number(text);
  if (text.trim() === "" || !Number.isFinite(value))
    throw new InvalidArgumentError("Expected a number.");
  return value;
}
