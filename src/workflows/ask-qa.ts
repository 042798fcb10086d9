import { getExternalWorkflowHandle, isCancellation, workflowInfo } from "@temporalio/workflow";
import {
  type HarnessCheck,
  type QaRequest,
  type QaRequestOf,
  qaOf,
  WAKE_SIGNAL,
} from "../domain/qa.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { activities } from "./activities.js";

/** Tells the run's QA that there is new evidence. A QA that has been cancelled cannot be told. */
export async function wakeQa(): Promise<void> {
  await getExternalWorkflowHandle(qaOf(workflowInfo().workflowId))
    .signal(WAKE_SIGNAL)
    .catch((error: unknown) => {
      if (isCancellation(error)) throw error;
    });
}

export async function requestCheck(run: string, request: QaRequest): Promise<void> {
  await activities.requestCheck(run, request);
  await wakeQa();
}

/** Gives nothing if the run has no QA. */
export async function checkHarness(
  { run, hasQa }: EvolutionInput,
  request: QaRequestOf<"round" | "finalist">,
): Promise<HarnessCheck | undefined> {
  if (!hasQa) return undefined;
  await requestCheck(run, request);
  return activities.awaitHarnessCheck(run, request);
}
