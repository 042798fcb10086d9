import { MAX_TREE_BYTES } from "../sandbox/archive.js";
import type { Changes } from "./changes.js";
import { gradeChanges } from "./grade.js";
import type { Rubric } from "./rubric.js";
import type { TaskBench } from "./task-bench.js";

/** An agent's changes. What does not fit their room is carried only if the tests need it to pass. */
export async function changesToCarry(
  bench: TaskBench,
  rubric: Rubric,
  read: (room: number | undefined) => Promise<Changes>,
): Promise<Changes> {
  const passes = async (changes: Changes): Promise<boolean> =>
    (await gradeChanges(bench, rubric, changes)).outcome === "pass";
  const lean = await read(rubric.room);
  if (!lean.leftOut || (await passes(lean))) return lean;
  const whole = await read(MAX_TREE_BYTES);
  return whole.written.length > lean.written.length && (await passes(whole)) ? whole : lean;
}
