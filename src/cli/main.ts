#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { InputError, VERSION } from "../client/index.js";
import { EXIT } from "./context.js";
import { addEpisodeCommands } from "./episode-commands.js";
import { lines } from "./format.js";
import { addGraderCommands } from "./grader-commands.js";
import { nextCommand } from "./next-command.js";
import { addOperationsCommands } from "./operations-commands.js";
import { addOptimizerCommands } from "./optimizer-commands.js";
import { addPreviewCommand } from "./preview-command.js";
import { addQaCommands } from "./qa-commands.js";
import { addRunCommands } from "./run-commands.js";
import { addSetupCommands } from "./setup-commands.js";
import { addStartCommands } from "./start-commands.js";
import { Terminal } from "./terminal.js";
import { addUiCommands } from "./ui-commands.js";

// A reader such as `head` may close the pipe before all is written.
process.stdout.on("error", () => process.exit());

const program = new Command("pawl")
  .description("Improves an AI agent's harness by running it, and proves whether it did.")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: () => {} });
addStartCommands(program);
addPreviewCommand(program);
addQaCommands(program);
addRunCommands(program);
addEpisodeCommands(program);
addOptimizerCommands(program);
addGraderCommands(program);
addUiCommands(program);
addSetupCommands(program);
addOperationsCommands(program);

await program.parseAsync().catch((error: unknown) => {
  const usage = error instanceof CommanderError;
  if (usage && error.exitCode === 0) return;
  process.exitCode = usage || error instanceof InputError ? EXIT.badInput : EXIT.failed;

  const text = error instanceof Error ? error.message.replace(/^error: /, "") : String(error);
  const message = usage && error.code === "commander.help" ? "name a command" : text;
  const terminal = new Terminal(process.argv.includes("--json"));
  const next = nextCommand(program, message, process.exitCode === EXIT.badInput);
  terminal.notice(lines(`pawl: ${message}`, next && `Next: ${next}`));
  if (terminal.json) terminal.result({ error: message, next }, "");
});
