import type { Entry, EntryOf } from "../domain/journal.js";
import { editsFiles, labelOf, stepsOf } from "../domain/trace.js";
import { type Feedback, showEdit } from "./feedback.js";

const BRIEF_CHARACTERS = 300;

/** What happened between steps. `hook` stands for any of the harness's code. */
export type Remark = {
  kind: "restart" | "hook" | "hook failure" | "said" | "thought";
  text: string;
};
export type Passage =
  Remark | { kind: "step"; number: number; label: string; call: EntryOf<"tool"> };

/** A journal as Markdown. Steps are the tool calls, numbered from 1. */
export function renderJournal(entries: readonly Entry[], feedback: Feedback = "full"): string {
  const render = (passage: Passage): string | [] => {
    if (passage.kind === "thought") return [];
    if (passage.kind === "said") return `Agent: ${passage.text}`;
    if (passage.kind !== "step") return passage.text;
    const { number, label, call } = passage;
    return `### Step ${number}\n${call.name === "bash" ? "$ " : ""}${label}\n${call.output.trimEnd()}`;
  };
  return [...narrate(entries, feedback)].flatMap(render).join("\n\n");
}

export function* narrate(entries: readonly Entry[], feedback: Feedback): Generator<Passage> {
  const steps = stepsOf(entries);
  const whole = feedback === "full";
  let number = 0;
  let running: string | undefined;
  // What leads up to an edit often spells it out too.
  const editing = (): boolean => !whole && steps.slice(number, number + 1).some(editsFiles);
  const hook = (text: string): Remark => ({ kind: "hook", text: `${running} ${text}` });
  for (const entry of entries) {
    if (entry.kind === "restart") {
      yield { kind: "restart", text: `The episode restarted: ${entry.reason}.` };
    } else if (entry.kind === "code") {
      running = entry.name === "run" ? entry.file : `${entry.name} in ${entry.file}`;
    } else if (entry.kind === "return") {
      if (entry.failure)
        yield { ...hook(`failed: ${entry.failure.message}`), kind: "hook failure" };
      else if (entry.value !== undefined)
        yield hook(`gave: ${editing() ? "a change" : brief(entry.value)}`);
      for (const line of entry.logs ?? []) yield hook(`logged: ${line}`);
      running = undefined;
    } else if (entry.kind === "command" && running) {
      const command = entry.changedDisk ? showEdit(entry.command, feedback) : entry.command;
      yield hook(`ran: ${brief(command)} (exit code ${entry.exitCode})`);
    } else if (entry.kind === "call") {
      yield hook(`called ${entry.name} ${brief(entry.args)}: ${brief(entry.output)}`);
    } else if (entry.kind === "model" && !running) {
      if (whole && entry.reply?.reasoning) yield { kind: "thought", text: entry.reply.reasoning };
      const said = entry.reply ? entry.reply.content.trim() : "(the context was full)";
      const text = editing() ? said.replace(/```[\s\S]*?(```|$)/g, "[code left out]") : said;
      if (said) yield { kind: "said", text };
    } else if (entry.kind === "tool") {
      const label = editing() ? showEdit(labelOf(entry), feedback) : labelOf(entry);
      number += 1;
      yield { kind: "step", number, label, call: entry };
    }
  }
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
