import {
  type Changes,
  guardedPaths,
  type Manifest,
  manifestOf,
  NO_CHANGES,
} from "../grading/changes.js";
import { type Rubric, verifyReference } from "../grading/grade.js";
import { readPatch } from "../grading/swe/patch.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Verdict } from "../grading/verifier.js";
import { TooLargeError, UnusableTaskError } from "../sandbox/sandbox.js";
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
    return { rubric: { ...IN_PLACE, mode: "fresh", manifest: files.manifest } };
  } catch (error) {
    if (error instanceof UnusableTaskError) return { rejected: error.message };
    throw error;
  }
}

async function admitSolved(bench: TaskBench): Promise<Admission> {
  const files = await survey(bench, true);
  let rubric = IN_PLACE;
  let first = files && (await bench.verify(files.changes, []));
  // Only a verifier that cannot do without a network gets one.
  const network = first?.outcome !== "pass" && bench.mayUseNetwork;
  if (files && network) first = await bench.verify(files.changes, [], true);

  if (files && first?.outcome === "pass") {
    const { changes, manifest } = files;
    const editable = guardedPaths(changes, manifest);
    rubric = { mode: "fresh", expectedTests: [], editable, manifest, ...(network && { network }) };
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
  const known = new Set([...idle.passedTests, ...idle.failedTests]);
  const expectedTests = first.passedTests.filter(
    (name) => passedAgain.has(name) && (rubric.editable.length === 0 || known.has(name)),
  );
  return { rubric: { ...rubric, expectedTests } };
}

const FLAKY = { rejected: "its reference solution passes only some of the time" };

async function admitUnsolved(bench: TaskBench): Promise<Admission> {
  const files = await survey(bench, false);
  // With no solution to try, nothing shows that the verifier could do without a network.
  const network = bench.mayUseNetwork;
  const rubric: Rubric = files
    ? { ...IN_PLACE, mode: "fresh", manifest: files.manifest, ...(network && { network }) }
    : IN_PLACE;
  const idle = await verifyNothing(bench, rubric);
  const objection = idle.outcome === "error" ? explain(idle) : objectionTo(idle);
  return objection ? { rejected: objection } : { rubric };
}

/** The untouched working directory and the solution's changes, unless it is too big to carry. */
function survey(
  bench: TaskBench,
  solve: boolean,
): Promise<{ manifest: Manifest; changes: Changes; solving?: string } | undefined> {
  return bench.inWorkspace({ gradedInPlace: false }, async ({ sandbox, changesFrom }) => {
    const { workdir } = sandbox;
    if (workdir === "/") return undefined;
    try {
      const manifest = bench.task.verifier.listedTests
        ? (await readPatch(sandbox)).manifest
        : manifestOf(await sandbox.download(workdir));
      if (!solve) return { manifest, changes: NO_CHANGES };
      const { output: solving } = await bench.applySolution(sandbox);
      return { manifest, changes: await changesFrom(manifest), solving };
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
