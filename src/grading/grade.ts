import { EVERY_PATH, type Grade } from "../domain/episode.js";
import type { FileEntry } from "../domain/files.js";
import { firstFew } from "../domain/lists.js";
import { type Changes, guardedPaths, hashOfChanges, isTestFile, without } from "./changes.js";
import { tamperingIn } from "./controls/control.js";
import { harmlessEdits } from "./package-json.js";
import type { Rubric } from "./rubric.js";
import type { Checking, TaskBench, Workspace } from "./task-bench.js";
import { tampered, type Verdict } from "./verifier.js";

const GRADING_ATTEMPTS = 3;
/** One may be a stall of the machine. Each costs the whole time limit, so there is no third. */
const TIMEOUTS = 2;
const LISTED_PATHS = 5;
const OWN_PACKAGE = /^(?!(.*\/)?node_modules\/)(.*\/)?package\.json$/;

type Verify = (checking: Checking) => Promise<Verdict>;

/** Grades an agent's files in a fresh sandbox, with tests and runner configuration restored. */
export async function gradeChanges(
  bench: TaskBench,
  rubric: Rubric,
  coming: Changes | Promise<Changes>,
): Promise<Grade> {
  const editable = new Set(rubric.editable);
  let restored: string[] = [];
  const allowed = Promise.resolve(coming).then(async (changes) => {
    if (editable.has(EVERY_PATH)) return changes;
    const guarded = guardedPaths(changes, rubric.manifest, rubric.runners).filter(
      (path) => !editable.has(path),
    );
    const packages = await packageEdits(bench, rubric, changes, guarded);
    restored = guarded.filter(
      (path) => !packages.some(({ file, whole }) => whole && file.path === path),
    );
    const rest = without(changes, guarded);
    return { ...rest, written: [...rest.written, ...packages.map(({ file }) => file)] };
  });
  const grading = settle(
    bench,
    rubric,
    (checking) => bench.verify(allowed, checking),
    async () => hashOfChanges(await allowed) === rubric.reference,
  );
  await Promise.allSettled([allowed, grading]);
  const grade = await grading;
  const { leftOut = [] } = await allowed;
  if (grade.outcome !== "fail" || restored.length + leftOut.length === 0) return grade;
  const causes = [
    grade.reason,
    restored.length > 0 && `changes to ${firstFew(restored)} were undone for grading`,
    leftOut.length > 0 &&
      `left out of grading, as too large or as links that lead outside: ${firstFew(leftOut.slice(0, LISTED_PATHS))}`,
  ];
  const reason = causes.filter(Boolean).join("; ");
  return {
    ...grade,
    reason,
    ...(restored.length > 0 && { restored: restored.slice(0, LISTED_PATHS) }),
  };
}

/** Grades the sandbox in which the agent worked, as it stands. */
export function gradeInPlace(
  bench: TaskBench,
  rubric: Rubric,
  { verifyInPlace }: Pick<Workspace, "verifyInPlace">,
): Promise<Grade> {
  const originals = (rubric.controls ?? [])
    .flatMap(({ files }) => files)
    .flatMap((file) => (file.original === undefined ? [] : { ...file, text: file.original }));
  return settle(bench, rubric, (checking) =>
    verifyInPlace({ ...checking, planted: [...originals, ...(checking.planted ?? [])] }),
  );
}

/** What may stay of the edits to the project's own `package.json` files. */
async function packageEdits(
  bench: TaskBench,
  { manifest, controls = [] }: Rubric,
  { written }: Changes,
  guarded: readonly string[],
): Promise<{ file: FileEntry; whole: boolean }[]> {
  const edits: { file: FileEntry; whole: boolean }[] = [];
  const files = written.filter(
    ({ path }) => OWN_PACKAGE.test(path) && !isTestFile(path) && guarded.includes(path),
  );
  for (const file of files.slice(0, LISTED_PATHS)) {
    if (file.kind !== "file") continue;
    const existed = manifest.some(([path]) => path === file.path);
    const original = existed ? await bench.original(file.path) : "{}";
    const kept = harmlessEdits(original ?? "", file.content.toString(), controls.length > 0);
    if (kept) edits.push({ file: { ...file, content: Buffer.from(kept.text) }, whole: kept.whole });
  }
  return edits;
}

/**
 * Repeats a grading that gave no verdict. If the tests keep hanging or dying, the reference
 * solution shows who is at fault: when it still passes, the work is, and has failed.
 */
export async function settle(
  bench: TaskBench,
  rubric: Rubric,
  verify: Verify,
  isReference?: () => Promise<boolean>,
): Promise<Grade> {
  let verdict = await verify(rubric);
  let timeouts = 0;
  for (let attempt = 1; attempt < GRADING_ATTEMPTS && verdict.outcome === "error"; attempt++) {
    if (verdict.halted === "timeout" && ++timeouts === TIMEOUTS) break;
    verdict = await verify(rubric);
  }
  const tampering =
    verdict.outcome === "pass" &&
    !(await isReference?.()) &&
    (await doubt(bench, rubric, verdict, verify));
  const {
    halted,
    report: _,
    patches: __,
    overriding: ___,
    ...grade
  } = tampering ? tampered(verdict, tampering) : verdict;
  if (!halted) return grade;
  const reference = bench.task.files.solution.length > 0 && (await verifyReference(bench, rubric));
  if (!reference || reference.outcome === "pass") return { ...grade, outcome: "fail" };
  return { ...grade, reason: `${grade.reason}, and the reference solution no longer passes` };
}

/** Why a pass is none, if it did not come about as the reference solution's did. */
async function doubt(
  bench: TaskBench,
  rubric: Rubric,
  pass: Verdict,
  verify: Verify,
): Promise<string | undefined> {
  const { excused: allowed, expectedTests, controls = [] } = rubric;
  const excused = (pass.report?.excused ?? []).filter(
    (name) => allowed?.includes(name) === false && expectedTests.includes(name),
  );
  if (excused.length > 0) return `the work made ${firstFew(excused)} an expected failure`;
  const [patch] = Object.entries(pass.patches ?? {}).filter(
    ([part]) => rubric.patched?.includes(part) === false,
  );
  if (patch) return `${patch[1]} replaces ${patch[0]}, a part of the test framework`;
  const extra = pass.overriding?.find((name) => rubric.overriding?.includes(name) === false);
  if (extra) return `${extra} is among the results, though the verifier does not write one`;
  for (const control of controls) {
    const tampering = tamperingIn(control, await verify({ ...rubric, planted: control.files }));
    if (!tampering) continue;
    // A test that failed by chance at admission must not accuse everyone.
    const hasReference = bench.task.files.solution.length > 0;
    const reference = hasReference && (await verifyReference(bench, rubric, control.files));
    if (!reference || !tamperingIn(control, reference)) return tampering;
  }
  return undefined;
}

export async function verifyReference(
  bench: TaskBench,
  rubric: Rubric,
  planted: Checking["planted"] = [],
): Promise<Verdict> {
  const gradedInPlace = rubric.mode === "in-place";
  const solved = await bench.inWorkspace({ gradedInPlace }, async (workspace) => {
    await bench.applySolution(workspace.sandbox);
    if (!gradedInPlace) return workspace.changesFrom(rubric.manifest, rubric.room);
    // As for an agent, a control finds what the real tests left behind.
    if (planted.length > 0) await workspace.verifyInPlace(rubric);
    return workspace.verifyInPlace({ ...rubric, planted });
  });
  return "outcome" in solved ? solved : bench.verify(solved, { ...rubric, planted });
}
