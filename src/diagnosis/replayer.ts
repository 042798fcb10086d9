import { isDeepStrictEqual } from "node:util";
import type { Perturbation, ReplayReport, Signature } from "../domain/diagnosis.js";
import { type Grade, ungraded } from "../domain/episode.js";
import { InputError } from "../domain/errors.js";
import type { Entry } from "../domain/journal.js";
import { allFinished } from "../domain/promises.js";
import type { Command, Step } from "../domain/trace.js";
import { gradeChanges, gradeInPlace } from "../grading/grade.js";
import type { Rubric } from "../grading/rubric.js";
import type { Furnishings, TaskBench } from "../grading/task-bench.js";
import { Checkpoints, type Pieces } from "../sandbox/checkpoints.js";
import { Jobs } from "../sandbox/jobs.js";
import { restoreState } from "../sandbox/restore.js";
import { type Sandbox, StateLostError, TooLargeError } from "../sandbox/sandbox.js";
import { type Shortcut, shortcutFor } from "./shortcut.js";

const REPORTED_OUTPUT = 2000;

/** A step as a replay needs it. */
export type Action = {
  number: number;
  commands: readonly Pick<Command, "command" | "timeoutSeconds">[];
};

export type Replayed = { signature: Signature; steps: ReplayReport["steps"] };

/** A recorded episode, and the means to run any steps on its task. */
export type Subject = {
  steps: readonly Step[];
  recorded: Signature;
  commandTimeoutSeconds: number;
  /** With `restores`, the steps that the episode began with too may be restored rather than run. */
  replay(actions: readonly Action[], restores?: boolean): Promise<Replayed>;
};

export function signatureOf({ outcome, failedTests, errors }: Grade): Signature {
  return outcome === "pass"
    ? { outcome, failedTests: [], errors: [] }
    : { outcome, failedTests, errors };
}

type Setting = { bench: TaskBench; rubric: Rubric } & Furnishings;

/**
 * Runs steps in a fresh sandbox, and grades what they leave exactly as an episode's work is. Those
 * with which `record` begins too are restored from its checkpoints, if that can be done.
 */
export async function gradeActions(
  setting: Setting,
  actions: readonly Action[],
  record?: { journal: readonly Entry[]; pieces: Pieces },
): Promise<{ grade: Grade; steps: Replayed["steps"] }> {
  const commands = actions.flatMap(({ commands }) => commands);
  const shortcut = record && shortcutFor(commands, record.journal);
  try {
    return await gradeFrom(setting, actions, shortcut && { ...shortcut, pieces: record.pieces });
  } catch (error) {
    if (!(error instanceof StateLostError)) throw error;
    return gradeFrom(setting, actions);
  }
}

async function gradeFrom(
  { bench, rubric, ...furnishings }: Setting,
  actions: readonly Action[],
  shortcut?: Shortcut & { pieces: Pieces },
): Promise<{ grade: Grade; steps: Replayed["steps"] }> {
  const steps: Replayed["steps"] = [];
  const perform = async (sandbox: Sandbox): Promise<void> => {
    if (shortcut) {
      const checkpoints = await Checkpoints.begin(sandbox, shortcut.pieces);
      await restoreState({ sandbox, checkpoints, jobs: new Jobs(sandbox) }, shortcut.restored);
    }
    for (const { number, commands } of actions) {
      for (const { command, timeoutSeconds } of commands) {
        const { output, exitCode } =
          shortcut?.shown[steps.length] ?? (await sandbox.run(command, timeoutSeconds));
        steps.push({ step: number, command, output: output.slice(-REPORTED_OUTPUT), exitCode });
      }
    }
  };
  // Only a shell that is watched can be restored.
  const needs = { ...furnishings, watch: shortcut ? "commands" : "workdir" } as const;
  const grading =
    rubric.mode === "in-place"
      ? bench.inWorkspace({ gradedInPlace: true, ...needs }, async ({ sandbox, verifyInPlace }) => {
          await perform(sandbox);
          return gradeInPlace(bench, rubric, { verifyInPlace });
        })
      : gradeChanges(
          bench,
          rubric,
          bench.inWorkspace(
            { gradedInPlace: false, ...needs },
            async ({ sandbox, changesFrom }) => {
              await perform(sandbox);
              return changesFrom(rubric.manifest, rubric.room);
            },
          ),
        );
  const grade = await grading.catch((error: unknown) => {
    if (error instanceof TooLargeError) return ungraded("fail", "the files are too large to grade");
    throw error;
  });
  return { grade, steps };
}

export function perturbed(
  actions: readonly Action[],
  { step, command }: Perturbation,
  timeoutSeconds: number,
): Action[] {
  const standIn =
    command === undefined ? [] : [{ number: step, commands: [{ command, timeoutSeconds }] }];
  return [...actions.filter(({ number }) => number !== step), ...standIn].sort(
    (a, b) => a.number - b.number,
  );
}

export function checkPerturbation({ step, command }: Perturbation, stepCount: number): void {
  if (step <= stepCount || (step === stepCount + 1 && command !== undefined)) return;
  throw new InputError(`The episode has ${stepCount} steps, so there is no step ${step}.`);
}

/** Replays the whole episode, perhaps with one step perturbed, and says whether repeats agree. */
export async function replayEpisode(
  subject: Subject,
  repeats: number,
  perturbation?: Perturbation,
): Promise<ReplayReport> {
  const { steps, recorded, commandTimeoutSeconds } = subject;
  if (perturbation) checkPerturbation(perturbation, steps.length);
  const actions = perturbation ? perturbed(steps, perturbation, commandTimeoutSeconds) : steps;
  const runs = await allFinished(
    Array.from({ length: repeats }, () => subject.replay(actions, perturbation !== undefined)),
  );
  const { signature, steps: ran } = runs[0] as Replayed;
  const allEqual = (other: Signature): boolean =>
    runs.every((run) => isDeepStrictEqual(run.signature, other));
  return {
    ...signature,
    reproduced: allEqual(recorded),
    flaky: !allEqual(signature),
    outcomes: runs.map((run) => run.signature.outcome),
    steps: ran,
  };
}
