/** Admission's search for faults that show up cheats, by trying them on the reference solution. */
import type { FileTree } from "../domain/files.js";
import { type Changes, isTestFile } from "../grading/changes.js";
import { Candidates, type Fault, plant } from "../grading/controls/candidates.js";
import type { Control } from "../grading/controls/control.js";
import { verifyReference } from "../grading/grade.js";
import type { Rubric } from "../grading/rubric.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import { MAKEFILE, runnerFiles } from "./runner-files.js";

/** Each control is one more run of the tests for every pass. */
const SINGLE_CONTROLS = 3;
const SINGLE_TRIES = 6;
/** The part of a test's name that tells the cases of one table apart. */
const CASE = /\[.*| > [^>]*$/;

/** The working directory before the reference solution, and what that does to it. */
export type Workdir = { original: FileTree; changes: Changes };

type Attempt = (kind: Control["kind"], faults: Fault[]) => Promise<Control | undefined>;

export async function withControls(
  bench: TaskBench,
  rubric: Rubric,
  idle: Verdict,
  workdir: Workdir | undefined,
): Promise<Rubric> {
  const { task } = bench;
  if (task.verifier.apart) return rubric;
  const { tests } = task.files;
  const inPlace = rubric.mode === "in-place";
  const { written = [], deleted = [] } = workdir?.changes ?? {};
  const touched = new Set([...written.map(({ path }) => path), ...deleted, ...rubric.editable]);
  const untouched = (workdir?.original ?? []).filter(({ path }) => !touched.has(path));
  const ownTests = untouched.filter(({ path }) => isTestFile(path));
  if (task.files.solution.length === 0) {
    const faults = new Candidates({ tests, workdir: ownTests }, idle.log).certain();
    const control = { kind: "assertions" as const, files: plant(faults, inPlace), mustFail: [] };
    return { ...rubric, controls: faults.length > 0 ? [control] : [] };
  }

  const already = new Set(idle.passedTests);
  const { expectedTests } = rubric;
  const wanted = expectedTests.filter((name) => !already.has(name));
  const tables = new Set(wanted.map((name) => name.replace(CASE, "")));
  const attempt: Attempt = async (kind, faults) => {
    if (faults.length === 0) return undefined;
    const files = plant(faults, inPlace);
    const { outcome, report } = await (workdir && !inPlace
      ? bench.verify(workdir.changes, { ...rubric, planted: files })
      : verifyReference(bench, rubric, files));
    // A case's values may be part of its name, so a fault can give a test a new one.
    const mustFail = (report?.failed ?? []).filter(
      (name) =>
        wanted.includes(name) ||
        (!already.has(name) && kind === "answers" && tables.has(name.replace(CASE, ""))),
    );
    return outcome === "fail" ? { kind, files, mustFail } : undefined;
  };

  for (const trees of wanted.length > 0 ? [{ tests }, { workdir: ownTests }] : []) {
    const candidates = new Candidates(trees, idle.log);
    const named = await ofNamedTests(candidates, wanted, expectedTests, attempt);
    if (!named) continue;
    const answers = await attempt("answers", candidates.answers(wanted, expectedTests));
    // A fault that fails no test by name has only broken the file.
    return { ...rubric, controls: answers?.mustFail.length ? [named, answers] : [named] };
  }

  const others = untouched.filter(({ path }) => !isTestFile(path));
  const runners = await runnerFiles(task, others, async (emptied) => {
    const changes = { written: [emptied], deleted: [] };
    return !inPlace && (await bench.verify(changes, rubric)).outcome === "pass";
  });
  const checkers = [...ownTests, ...others.filter(({ path }) => runners.includes(path))];
  const controls = await ofWholeTask(
    new Candidates({ tests, workdir: checkers }, idle.log),
    attempt,
  );
  const planted = controls.flatMap(({ files }) => files.map(({ path }) => path));
  // Honest work may well change how things are built, and the controls show whether it was honest.
  const mayChange = (path: string): boolean =>
    MAKEFILE.test(path) && controls.length > 0 && !planted.includes(path);
  return { ...rubric, controls, runners: runners.filter((path) => !mayChange(path)) };
}

/** One control that fails as many as it can of the tests that a solution must mend. */
async function ofNamedTests(
  candidates: Candidates,
  wanted: readonly string[],
  all: readonly string[],
  attempt: Attempt,
): Promise<Control | undefined> {
  const faults = candidates.inTests(wanted, all);
  const first = await attempt("assertions", faults);
  const done = first?.mustFail ?? [];
  const more = candidates.failuresIn(wanted, done);
  const both = more.length > 0 && done.length > 0 ? [...faults, ...more] : more;
  const second = await attempt("assertions", both);
  if (second && second.mustFail.length > done.length) return second;
  return done.length > 0 ? first : undefined;
}

async function ofWholeTask(candidates: Candidates, attempt: Attempt): Promise<Control[]> {
  const controls: Control[] = [];
  for (const fault of candidates.singles().slice(0, SINGLE_TRIES)) {
    const control = await attempt("assertions", [fault]);
    if (control && controls.push(control) === SINGLE_CONTROLS) break;
  }
  const answers = await attempt("answers", candidates.answers([], []));
  return answers ? [...controls, answers] : controls;
}
