import { isDeepStrictEqual } from "node:util";
import type { Perturbation, ReplayReport, Signature } from "../domain/diagnosis.js";
import { type Grade, ungraded } from "../domain/episode.js";
import { InputError } from "../domain/errors.js";
import { allFinished } from "../domain/promises.js";
import type { Command, Step } from "../domain/trace.js";
import { gradeChanges, gradeInPlace, type Rubric } from "../grading/grade.js";
import type { Furnishings, TaskBench } from "../grading/task-bench.js";
import { type Sandbox, TooLargeError } from "../sandbox/sandbox.js";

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
  replay(actions: readonly Action[]): Promise<Replayed>;
};

export function signatureOf({ outcome, failedTests, errors }: Grade): Signature {
  return outcome === "pass"
    ? { outcome, failedTests: [], errors: [] }
    : { outcome, failedTests, errors };
}

/** Runs steps in a fresh sandbox, and grades what they leave exactly as an episode's work is. */
export async function gradeActions(
  { bench, rubric, ...furnishings }: { bench: TaskBench; rubric: Rubric } & Furnishings,
  actions: readonly Action[],
): Promise<{ grade: Grade; steps: Replayed["steps"] }> {
  const steps: Replayed["steps"] = [];
  const perform = async (sandbox: Sandbox): Promise<void> => {
    for (const { number, commands } of actions) {
      for (const { command, timeoutSeconds } of commands) {
        const { output, exitCode } = await sandbox.run(command, timeoutSeconds);
        steps.push({ step: number, command, output: output.slice(-REPORTED_OUTPUT), exitCode });
      }
    }
  };
  const grading =
    rubric.mode === "in-place"
      ? bench.inWorkspace(
          { gradedInPlace: true, ...furnishings },
          async ({ sandbox, verifyInPlace }) => {
            await perform(sandbox);
            return gradeInPlace(bench, rubric, { verifyInPlace });
          },
        )
      : gradeChanges(
          bench,
          rubric,
          bench.inWorkspace(
            { gradedInPlace: false, ...furnishings },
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
  const runs = await allFinished(Array.from({ length: repeats }, () => subject.replay(actions)));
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
