import type { Entry } from "../domain/journal.js";
import { type Command, commandsOf } from "../domain/trace.js";
import { UNCHANGED } from "../sandbox/checkpoints.js";

/** About what it takes to lay one checkpoint, and to make ready for the first. */
const LAYER_MS = 10;
const START_MS = 20;

/** The `shown` commands need not run: they leave what `restored` did. */
export type Shortcut = { restored: Command[]; shown: Command[] };

/**
 * The longest start of `wanted` that the episode ran too, if its checkpoints are the quicker way there.
 * Recorded commands that left everything as it was may be missing from it.
 */
export function shortcutFor(
  wanted: readonly Pick<Command, "command">[],
  journal: readonly Entry[],
): Shortcut | undefined {
  const recorded = commandsOf(journal);
  const shown: Command[] = [];
  let end = 0;
  for (const [index, command] of recorded.entries()) {
    if (command.checkpoint === undefined) break;
    if (command.command === wanted[shown.length]?.command) {
      shown.push(command);
      end = index + 1;
    } else if (!leftNoTrace(command, recorded[index - 1])) break;
  }
  // Those would have to run again anyway.
  while (end > 0 && recorded[end - 1]?.unsearched) {
    if (shown.at(-1) === recorded[--end]) shown.pop();
  }
  const restored = recorded.slice(0, end);
  const layers = new Set(restored.map(({ checkpoint }) => checkpoint)).size;
  const savedMs = shown.reduce((sum, { durationMs }) => sum + durationMs, 0);
  return savedMs > START_MS + layers * LAYER_MS ? { restored, shown } : undefined;
}

function leftNoTrace(command: Command, previous: Command | undefined): boolean {
  const { checkpoint = UNCHANGED } = previous ?? {};
  return command.checkpoint === checkpoint && !command.unsearched && !command.changedShell;
}
