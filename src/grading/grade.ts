import type { Grade, GradingPlan } from "../domain/episode.js";
import { type Changes, changesSince, guardedPaths, type Manifest, without } from "./changes.js";
import type { TaskBench } from "./task-bench.js";
import type { Verdict } from "./verifier.js";

const GRADING_ATTEMPTS = 3;

export type Rubric = Omit<GradingPlan, "manifest"> & { manifest: Manifest };

/** Grades an agent's files in a fresh sandbox, with tests and runner configuration restored. */
export async function gradeChanges(
  bench: TaskBench,
  rubric: Rubric,
  changes: Changes,
): Promise<Grade> {
  const editable = new Set(rubric.editable);
  const restored = guardedPaths(changes, rubric.manifest).filter((path) => !editable.has(path));
  const grade = await settle(bench, rubric, () =>
    bench.verify(without(changes, restored), rubric.expectedTests),
  );
  if (grade.outcome !== "fail" || grade.reason || restored.length === 0) return grade;
  return {
    ...grade,
    reason: `changes to ${restored.slice(0, 5).join(", ")} were undone for grading`,
  };
}

/**
 * Repeats a grading that gave no verdict. If the tests keep hanging or dying, the reference
 * solution shows who is at fault: when it still passes, the work is, and has failed.
 */
export async function settle(
  bench: TaskBench,
  rubric: Rubric,
  verify: () => Promise<Verdict>,
): Promise<Grade> {
  let verdict = await verify();
  for (let attempt = 1; attempt < GRADING_ATTEMPTS; attempt++) {
    if (verdict.outcome !== "error" || verdict.halted === "timeout") break;
    verdict = await verify();
  }
  const { halted, ...grade } = verdict;
  if (!halted) return grade;
  const control = bench.task.files.solution.length > 0 && (await verifyReference(bench, rubric));
  if (!control || control.outcome === "pass") return { ...grade, outcome: "fail" };
  return { ...grade, reason: `${grade.reason}, and the reference solution no longer passes` };
}

export async function verifyReference(bench: TaskBench, rubric: Rubric): Promise<Verdict> {
  const gradedInPlace = rubric.mode === "in-place";
  const solved = await bench.inWorkspace({ gradedInPlace }, async ({ sandbox, verifyInPlace }) => {
    await bench.applySolution(sandbox);
    if (gradedInPlace) return verifyInPlace(rubric.expectedTests);
    return changesSince(rubric.manifest, await sandbox.download(sandbox.workdir), sandbox.workdir);
  });
  return "outcome" in solved ? solved : bench.verify(solved, rubric.expectedTests);
}
