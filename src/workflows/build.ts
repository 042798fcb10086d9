import { continueAsNew } from "@temporalio/workflow";
import type { BuildInput } from "../domain/workflow.js";
import { activities, throughPauses } from "./activities.js";
import { requestCheck } from "./ask-qa.js";
import { RunControl } from "./control.js";

/** `pawl build`. Each execution has QA check one commit, and then makes the next. */
export async function build(input: BuildInput): Promise<void> {
  const { run, branch, commit, iteration } = input;
  const control = new RunControl(run, input.progress);

  const develop = async (next: number): Promise<string> => {
    await control.report({ round: next, phase: "planning" });
    const key = await throughPauses(run, () => activities.planIteration(run, next, commit));
    await control.report({ phase: "building" });
    await throughPauses(run, () => activities.runEpisode(run, key));
    return activities.commitIteration(run, key);
  };

  await control.supervise(async () => {
    await control.report({ phase: "verifying" });
    const request = { kind: "commit", iteration, commit } as const;
    await requestCheck(run, request);
    const { done } = await throughPauses(run, () => activities.awaitCommitCheck(run, request));

    await control.handlersFinished();
    if (done || iteration >= control.progress.rounds) {
      const stopReason = done
        ? "QA holds passing evidence for every claim"
        : `iteration ${iteration} was the last one allowed`;
      const result = { done, commit, branch, iterations: iteration, stopReason };
      return activities.concludeRun(run, { state: "completed", build: result });
    }
    const made = await develop(iteration + 1);
    await control.handlersFinished();
    const { progress } = control;
    await continueAsNew<typeof build>({
      ...input,
      progress,
      commit: made,
      iteration: iteration + 1,
    });
  });
}
