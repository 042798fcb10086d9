import type { Entry } from "../domain/journal.js";
import { editsFiles, labelOf, stepsOf } from "../domain/trace.js";
import { type Feedback, showEdit } from "./feedback.js";

const BRIEF_CHARACTERS = 300;

/** A journal as Markdown. Steps are the tool calls, numbered from 1. */
export function renderJournal(entries: readonly Entry[], feedback: Feedback = "full"): string {
  const steps = stepsOf(entries);
  const whole = feedback === "full";
  const blocks: string[] = [];
  let number = 0;
  let running: string | undefined;
  // What leads up to an edit often spells it out too.
  const editing = (): boolean => !whole && steps.slice(number, number + 1).some(editsFiles);
  for (const entry of entries) {
    if (entry.kind === "restart") {
      blocks.push(`The episode restarted: ${entry.reason}.`);
    } else if (entry.kind === "code") {
      running = entry.name === "run" ? entry.file : `${entry.name} in ${entry.file}`;
    } else if (entry.kind === "return") {
      if (entry.failure) blocks.push(`${running} failed: ${entry.failure.message}`);
      else if (entry.value !== undefined)
        blocks.push(`${running} gave: ${editing() ? "a change" : brief(entry.value)}`);
      for (const line of entry.logs ?? []) blocks.push(`${running} logged: ${line}`);
      running = undefined;
    } else if (entry.kind === "command" && running) {
      const command = entry.changedDisk ? showEdit(entry.command, feedback) : entry.command;
      blocks.push(`${running} ran: ${brief(command)} (exit code ${entry.exitCode})`);
    } else if (entry.kind === "call") {
      blocks.push(`${running} called ${entry.name} ${brief(entry.args)}: ${brief(entry.output)}`);
    } else if (entry.kind === "model" && !running) {
      const said = entry.reply ? entry.reply.content.trim() : "(the context was full)";
      if (said)
        blocks.push(
          `Agent: ${editing() ? said.replace(/```[\s\S]*?(```|$)/g, "[code left out]") : said}`,
        );
    } else if (entry.kind === "tool") {
      const label = editing() ? showEdit(labelOf(entry), feedback) : labelOf(entry);
      number += 1;
      blocks.push(
        `### Step ${number}\n${entry.name === "bash" ? "$ " : ""}${label}\n${entry.output.trimEnd()}`,
      );
    }
  }
  return blocks.join("\n\n");
}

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
