import { manifestOf, NO_CHANGES } from "../grading/changes.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import type { Failure } from "./instruction.js";
import { quoted, Rejection } from "./rejection.js";

/** Rust names a documentation test by its line, which any other solution would move. */
const UNSTABLE_NAME = /\(line \d+\)/;

/** `required` is empty if the runner names no tests. Its exit status then decides. */
export type Trial = { required: string[]; failure: Failure };

/** Runs the hidden tests with and without the commit's work, each time in a fresh sandbox. */
export async function tryTask(bench: TaskBench, repeats: number): Promise<Trial> {
  const solution = await bench.inWorkspace({ gradedInPlace: false }, async (workspace) => {
    await bench.applySolution(workspace.sandbox);
    return workspace.changesFrom(manifestOf(bench.task.files.environment));
  });
  const after: Verdict[] = [];
  const before: Verdict[] = [];
  for (;;) {
    const solved = await bench.verify(solution);
    requireSomePass(solved, after.length > 0);
    after.push(solved);
    before.push(await bench.verify(NO_CHANGES));
    const trial = compareRuns(before, after);
    if (after.length === repeats) return trial;
  }
}

function requireSomePass(solved: Verdict, passedOnce: boolean): void {
  if (solved.outcome === "pass" || (solved.outcome === "fail" && solved.passedTests.length > 0)) {
    return;
  }
  if (passedOnce) throw flaky();
  throw new Rejection(`its tests do not pass after it${explain(solved)}`);
}

/** A test counts if it passes every time after the commit. One must never pass before it. */
export function compareRuns(before: readonly Verdict[], after: readonly Verdict[]): Trial {
  const errors = before[0]?.errors ?? [];
  const passes = (runs: readonly Verdict[]): Set<string>[] =>
    runs.map(({ passedTests }) => new Set(passedTests));
  const [earlier, later] = [passes(before), passes(after)];
  const named = [...new Set(after.flatMap(({ passedTests }) => passedTests))].filter(
    (name) => !UNSTABLE_NAME.test(name),
  );
  const passesIn = (runs: Set<string>[], name: string): number =>
    runs.filter((run) => run.has(name)).length;
  const required = named.filter(
    (name) =>
      passesIn(later, name) === later.length &&
      [0, earlier.length].includes(passesIn(earlier, name)),
  );
  const fixed = required.filter((name) => passesIn(earlier, name) === 0);

  if (named.length > 0 ? fixed.length > 0 : before.every(({ outcome }) => outcome !== "pass")) {
    if (before.some(({ halted }) => halted === "timeout")) {
      throw new Rejection("its tests time out before it, and so would in every failed episode");
    }
    // When the tests do not even build, the old ones are missing from the report too.
    const seen = fixed.filter((name) => before[0]?.failedTests.includes(name));
    return { required, failure: { tests: seen.length > 0 ? seen : fixed, errors } };
  }
  // A first pair of runs with no such test has been rejected by now.
  if (after.length > 1) throw flaky();
  const [solved] = after;
  if (solved?.outcome === "pass" && solved.failedTests.length === 0) {
    throw new Rejection("its tests pass before it too");
  }
  throw new Rejection(`no test that fails before it passes after it${solved && explain(solved)}`);
}

function flaky(): Rejection {
  return new Rejection("its tests give different results from one run to the next");
}

function explain({ outcome, reason, errors, failedTests }: Verdict): string {
  return outcome === "error" ? `: ${reason}` : quoted(errors.length > 0 ? errors : failedTests);
}
