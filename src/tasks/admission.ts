import {
  type Changes,
  guardedPaths,
  hashOfChanges,
  isTestFile,
  type Manifest,
  manifestOf,
  NO_CHANGES,
  USUAL_ROOM,
  without,
} from "../grading/changes.js";
import { verifyReference } from "../grading/grade.js";
import type { Rubric } from "../grading/rubric.js";
import { readPatch } from "../grading/swe/patch.js";
import type { Checking, TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import { MAX_TREE_BYTES } from "../sandbox/archive.js";
import { TooLargeError, UnusableTaskError } from "../sandbox/sandbox.js";
import { type Workdir, withControls } from "./controls.js";
import { libraryCodeIn } from "./library-code.js";
import { diagnose, explain } from "./rejections.js";

const IN_PLACE: Rubric = { mode: "in-place", expectedTests: [], editable: [], manifest: [] };

export type Admission = { rubric: Rubric } | { rejected: string };

/**
 * A task is admitted if its reference solution passes, twice, and doing nothing fails. The same
 * runs show how to grade it: which tests it names, and whether its files alone carry a solution.
 */
export async function admit(bench: TaskBench, needsSolution: boolean): Promise<Admission> {
  const hasSolution = bench.task.files.solution.length > 0;
  if (needsSolution && !hasSolution) {
    return { rejected: "it has no reference solution; add one, or set `admission: lenient`" };
  }
  try {
    return hasSolution ? await admitSolved(bench) : await admitUnsolved(bench);
  } catch (error) {
    if (error instanceof UnusableTaskError) return { rejected: error.message };
    throw error;
  }
}

/** For a task that a grader judges. Its sandbox must open, and its files must be few enough to list. */
export async function admitUntested(bench: TaskBench): Promise<Admission> {
  try {
    const files = await survey(bench, false);
    if (!files) return { rejected: "its working directory is too large for a grader" };
    return { rubric: { ...IN_PLACE, mode: "fresh", manifest: files.manifest, room: USUAL_ROOM } };
  } catch (error) {
    if (error instanceof UnusableTaskError) return { rejected: error.message };
    throw error;
  }
}

async function admitSolved(bench: TaskBench): Promise<Admission> {
  let files = await survey(bench, true);
  let rubric = IN_PLACE;
  let checking: Checking = { strict: true };
  let first = files && (await bench.verify(files.changes, checking));
  if (files?.changes.leftOut && first?.outcome !== "pass") {
    files = await survey(bench, true, MAX_TREE_BYTES);
    first = files && (await bench.verify(files.changes, checking));
  }
  // Only a verifier that cannot do without a network gets one.
  const online = bench.mayUseNetwork ? [{ strict: true, network: true }, { network: true }] : [];
  for (const next of [{}, ...online]) {
    if (!files || first?.outcome === "pass") break;
    checking = next;
    first = await bench.verify(files.changes, checking);
  }

  if (files && first?.outcome === "pass") {
    const { changes, manifest, library } = files;
    const editable = [...new Set([...guardedPaths(changes, manifest), ...library])];
    const room = roomFor(changes);
    rubric = {
      ...checking,
      mode: "fresh",
      expectedTests: [],
      editable,
      manifest,
      room,
      reference: hashOfChanges(changes),
    };
    // A test that merely failed once must not lead to the weaker way of running the tests.
    const strictly = { ...checking, strict: true };
    if (!checking.strict && (await bench.verify(changes, strictly)).outcome === "pass")
      return FLAKY;
  } else if (bench.task.verifier.listedTests) {
    if (!first) return { rejected: "its repository is too large to read" };
    return { rejected: diagnose(bench, { fresh: first, solving: files?.solving }) };
  } else {
    rubric = { ...IN_PLACE, strict: true };
    let inPlace = await verifyReference(bench, rubric);
    if (inPlace.outcome !== "pass") {
      rubric = IN_PLACE;
      inPlace = await verifyReference(bench, rubric);
    }
    if (inPlace.outcome !== "pass") {
      return { rejected: diagnose(bench, { fresh: first, inPlace, solving: files?.solving }) };
    }
    // Grading in place is the weaker kind, so a test that merely failed once must not lead to it.
    if (files && (await bench.verify(files.changes)).outcome === "pass") return FLAKY;
    first = inPlace;
  }

  const second = await (files && rubric.mode === "fresh"
    ? bench.verify(files.changes, rubric)
    : verifyReference(bench, rubric));
  if (second.outcome !== "pass") return FLAKY;

  const idle = await verifyNothing(bench, rubric);
  const objection = objectionTo(idle);
  if (objection) return { rejected: objection };

  // Tests that the reference solution itself writes cannot be asked of an agent by name.
  const passedAgain = new Set(second.passedTests);
  const reported =
    files && rubric.mode === "fresh" && (await tasksOwnTests(bench, rubric, files, idle));
  const expectedTests = first.passedTests.filter(
    (name) => passedAgain.has(name) && (!reported || reported.has(name)),
  );
  const excused = first.report?.excused ?? [];
  const patched = Object.keys({ ...idle.patches, ...first.patches });
  return {
    rubric: await withControls(
      bench,
      { ...rubric, expectedTests, excused, patched, overriding: first.overriding },
      idle,
      files,
    ),
  };
}

/** The tests that exist without those of the reference solution. Nothing, if it has none. */
async function tasksOwnTests(
  bench: TaskBench,
  rubric: Rubric,
  { changes, manifest }: Survey,
  idle: Verdict,
): Promise<Set<string> | undefined> {
  const known = [...idle.passedTests, ...idle.failedTests];
  if (guardedPaths(changes, manifest).length > 0) return new Set(known);
  const added = changes.written.filter(({ kind, path }) => kind === "file" && isTestFile(path));
  if (added.length === 0) return undefined;
  const paths = added.map(({ path }) => path);
  const bare = await bench.verify(without(changes, paths), rubric);
  // If the task's tests need those files, their absence shows nothing.
  if (bare.outcome !== "pass") return undefined;
  return new Set([...known, ...bare.passedTests]);
}

/** An agent's work may well be a few times the size of the reference solution's. */
function roomFor({ written, leftOut }: Changes): number {
  const bytes = written.reduce(
    (sum, entry) => sum + (entry.kind === "file" ? entry.content.length : 0),
    0,
  );
  const needed = leftOut && bytes <= USUAL_ROOM ? bytes : 3 * bytes;
  return Math.min(MAX_TREE_BYTES, USUAL_ROOM + needed);
}

const FLAKY = { rejected: "its reference solution passes only some of the time" };

async function admitUnsolved(bench: TaskBench): Promise<Admission> {
  const files = await survey(bench, false);
  // With no solution to try, nothing shows that the verifier could do without a network.
  const network = bench.mayUseNetwork;
  const rubric: Rubric = files
    ? {
        ...IN_PLACE,
        mode: "fresh",
        manifest: files.manifest,
        editable: files.library,
        room: USUAL_ROOM,
        ...(network && { network }),
      }
    : IN_PLACE;
  const strictly = await verifyNothing(bench, { ...rubric, strict: true });
  const strict = strictly.outcome !== "error" && !strictly.tampering;
  const idle = strict ? strictly : await verifyNothing(bench, rubric);
  const objection = idle.outcome === "error" ? explain(idle) : objectionTo(idle);
  if (objection) return { rejected: objection };
  return {
    rubric: await withControls(
      bench,
      { ...rubric, strict, patched: Object.keys(idle.patches ?? {}) },
      idle,
      files,
    ),
  };
}

type Survey = Workdir & { manifest: Manifest; library: string[]; solving?: string };

/** The untouched working directory and the solution's changes, unless it is too big to carry. */
function survey(bench: TaskBench, solve: boolean, room = USUAL_ROOM): Promise<Survey | undefined> {
  return bench.inWorkspace({ gradedInPlace: false }, async ({ sandbox, changesFrom }) => {
    const { workdir } = sandbox;
    if (workdir === "/") return undefined;
    try {
      const files = bench.task.verifier.listedTests ? undefined : await sandbox.download(workdir);
      const manifest = files ? manifestOf(files) : (await readPatch(sandbox)).manifest;
      const library = libraryCodeIn(files ?? []);
      const original = files ?? [];
      if (!solve) return { original, manifest, library, changes: NO_CHANGES };
      const { output: solving } = await bench.applySolution(sandbox);
      return { original, manifest, library, changes: await changesFrom(manifest, room), solving };
    } catch (error) {
      if (error instanceof TooLargeError) return undefined;
      throw error;
    }
  });
}

function verifyNothing(bench: TaskBench, rubric: Rubric): Promise<Verdict> {
  if (rubric.mode === "fresh") return bench.verify(NO_CHANGES, rubric);
  return bench.inWorkspace({ gradedInPlace: true }, ({ verifyInPlace }) => verifyInPlace(rubric));
}

function objectionTo(idle: Verdict): string | undefined {
  if (idle.outcome === "pass") return "doing nothing passes its tests";
  if (idle.outcome === "error" && !idle.halted) return `when nothing is done, ${explain(idle)}`;
  return undefined;
}
