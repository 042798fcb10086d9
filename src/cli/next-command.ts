import type { Command } from "commander";

const NAMES_A_COMMAND = /(?:`|: )pawl [a-z]/;

/** The command of this invocation, as far as its words name one. */
function invoked(command: Command): Command {
  const inner = command.commands.find((child) => child.name() === command.args[0]);
  return inner ? invoked(inner) : command;
}

function usageOf(command: Command): string {
  return command.parent ? `${usageOf(command.parent)} ${command.name()}` : command.name();
}

/** What to run after an error, unless its message says so already. */
export function nextCommand(
  program: Command,
  message: string,
  badInput: boolean,
): string | undefined {
  if (NAMES_A_COMMAND.test(message)) return undefined;
  const command = invoked(program);
  const isAboutSetUp = !badInput || /\.ya?ml\b|\bkey\b|sandbox|Docker|bubblewrap/.test(message);
  if (/pawl\.yaml: no such file/.test(message)) return "pawl init";
  return isAboutSetUp && command.name() !== "doctor" ? "pawl doctor" : `${usageOf(command)} --help`;
}
