import {
  type Changes,
  guardedPaths,
  isTestFile,
  type Manifest,
  manifestOf,
  NO_CHANGES,
  USUAL_ROOM,
  without,
} from "../grading/changes.js";
import { type Rubric, verifyReference } from "../grading/grade.js";
import { readPatch } from "../grading/swe/patch.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import { MAX_TREE_BYTES } from "../sandbox/archive.js";
import { TooLargeError, UnusableTaskError } from "../sandbox/sandbox.js";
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
  let first = files && (await bench.verify(files.changes, []));
  if (files?.changes.leftOut && first?.outcome !== "pass") {
    files = await survey(bench, true, MAX_TREE_BYTES);
    first = files && (await bench.verify(files.changes, []));
  }
  // Only a verifier that cannot do without a network gets one.
  const network = first?.outcome !== "pass" && bench.mayUseNetwork;
  if (files && network) first = await bench.verify(files.changes, [], true);

  if (files && first?.outcome === "pass") {
    const { changes, manifest, library } = files;
    const editable = [...new Set([...guardedPaths(changes, manifest), ...library])];
    const room = roomFor(changes);
    rubric = {
      mode: "fresh",
      expectedTests: [],
      editable,
      manifest,
      room,
      ...(network && { network }),
    };
  } else if (bench.task.verifier.listedTests) {
    if (!first) return { rejected: "its repository is too large to read" };
    return { rejected: diagnose(bench, { fresh: first, solving: files?.solving }) };
  } else {
    const inPlace = await verifyReference(bench, IN_PLACE);
    if (inPlace.outcome !== "pass") {
      return { rejected: diagnose(bench, { fresh: first, inPlace, solving: files?.solving }) };
    }
    // Grading in place is the weaker kind, so a test that merely failed once must not lead to it.
    if (files && (await bench.verify(files.changes, [])).outcome === "pass") return FLAKY;
    first = inPlace;
  }

  const second = await (files && rubric.mode === "fresh"
    ? bench.verify(files.changes, [], rubric.network)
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
  return { rubric: { ...rubric, expectedTests } };
}

/** The tests that exist without those of the reference solution. Nothing, if it has none. */
async function tasksOwnTests(
  bench: TaskBench,
  { network }: Rubric,
  { changes, manifest }: Survey,
  idle: Verdict,
): Promise<Set<string> | undefined> {
  const known = [...idle.passedTests, ...idle.failedTests];
  if (guardedPaths(changes, manifest).length > 0) return new Set(known);
  const added = changes.written.filter(({ kind, path }) => kind === "file" && isTestFile(path));
  if (added.length === 0) return undefined;
  const paths = added.map(({ path }) => path);
  const bare = await bench.verify(without(changes, paths), [], network);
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
  const idle = await verifyNothing(bench, rubric);
  const objection = idle.outcome === "error" ? explain(idle) : objectionTo(idle);
  return objection ? { rejected: objection } : { rubric };
}

type Survey = { manifest: Manifest; library: string[]; changes: Changes; solving?: string };

/** The untouched working directory and the solution's changes, unless it is too big to carry. */
function survey(bench: TaskBench, solve: boolean, room = USUAL_ROOM): Promise<Survey | undefined> {
  return bench.inWorkspace({ gradedInPlace: false }, async ({ sandbox, changesFrom }) => {
    const { workdir } = sandbox;
    if (workdir === "/") return undefined;
    try {
      const files = bench.task.verifier.listedTests ? undefined : await sandbox.download(workdir);
      const manifest = files ? manifestOf(files) : (await readPatch(sandbox)).manifest;
      const library = libraryCodeIn(files ?? []);
      if (!solve) return { manifest, library, changes: NO_CHANGES };
      const { output: solving } = await bench.applySolution(sandbox);
      return { manifest, library, changes: await changesFrom(manifest, room), solving };
    } catch (error) {
      if (error instanceof TooLargeError) return undefined;
      throw error;
    }
  });
}

function verifyNothing(bench: TaskBench, { mode, network }: Rubric): Promise<Verdict> {
  if (mode === "fresh") return bench.verify(NO_CHANGES, [], network);
  return bench.inWorkspace({ gradedInPlace: true }, ({ verifyInPlace }) => verifyInPlace([]));
}

function objectionTo(idle: Verdict): string | undefined {
  if (idle.outcome === "pass") return "doing nothing passes its tests";
  if (idle.outcome === "error" && !idle.halted) return `when nothing is done, ${explain(idle)}`;
  return undefined;
}
