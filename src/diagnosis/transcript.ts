import type { Entry } from "../domain/journal.js";

/** A journal as Markdown. Steps are the tool calls, numbered from 1. */
export function renderJournal(entries: readonly Entry[]): string {
  const blocks: string[] = [];
  let step = 0;
  let running: string | undefined;
  for (const entry of entries) {
    if (entry.kind === "restart") {
      blocks.push(`The episode restarted: ${entry.reason}.`);
    } else if (entry.kind === "code") {
      running = `${entry.name} in ${entry.file}`;
    } else if (entry.kind === "return") {
      if (entry.failure) blocks.push(`${running} failed: ${entry.failure.message}`);
      else if (entry.value !== undefined) blocks.push(`${running} gave: ${brief(entry.value)}`);
      for (const line of entry.logs ?? []) blocks.push(`${running} logged: ${line}`);
      running = undefined;
    } else if (entry.kind === "command" && running) {
      blocks.push(`${running} ran: ${brief(entry.command)} (exit code ${entry.exitCode})`);
    } else if (entry.kind === "model" && !running) {
      const said = entry.reply ? entry.reply.content.trim() : "(the context was full)";
      if (said) blocks.push(`Agent: ${said}`);
    } else if (entry.kind === "tool") {
      step += 1;
      const { name, args, output } = entry;
      const call =
        name === "bash" ? `$ ${String(args.command)}` : `${name} ${JSON.stringify(args)}`;
      blocks.push(`### Step ${step}\n${call}\n${output.trimEnd()}`);
    }
  }
  return blocks.join("\n\n");
}

const BRIEF_CHARACTERS = 300;

function brief(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > BRIEF_CHARACTERS ? `${text.slice(0, BRIEF_CHARACTERS)}…` : text;
}

const ERROR_LINE = /error|exception|fail|not found|no such|denied/i;

/** The last line that the agent was shown which reads like an error. */
export function lastErrorLine(entries: readonly Entry[]): string | undefined {
  return entries
    .flatMap((entry) => (entry.kind === "tool" ? entry.output.split("\n") : []))
    .findLast((line) => ERROR_LINE.test(line))
    ?.trim()
    .slice(0, 160);
}
