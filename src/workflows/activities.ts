import {
  ActivityCancellationType,
  type ActivityOptions,
  proxyActivities,
  workflowInfo,
} from "@temporalio/workflow";
import type { Activities } from "../activities/index.js";
import { queueFor } from "../domain/queues.js";
import { WORKFLOW_TASK_TIMEOUT_MS } from "../domain/workflow.js";

/**
 * Every activity is idempotent and heartbeats, so one policy serves all: a lost one is noticed in
 * seconds and tried again without end. Limits on work and on failures are kept by the store and the
 * worker, where a crash does not count against them.
 */
const POLICY: ActivityOptions = {
  startToCloseTimeout: "3650 days",
  heartbeatTimeout: "6 seconds",
  retry: { initialInterval: "500 ms", maximumInterval: "2 seconds" },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
};

/** These need a model or a sandbox, so they take a slot of a worker for episodes. */
const HEAVY: readonly (keyof Activities)[] = [
  "runEpisode",
  "raceEpisode",
  "advanceCandidate",
  "advanceSelfUpdate",
  "runTrial",
  "attributeEpisode",
  "analyseEpisode",
  "runReplayProbe",
  "mineCommit",
  "planIteration",
  "findMistakes",
  "writeDetectors",
  "selectGrader",
  "measureGrader",
  "regrade",
];

/** QA keeps all its work on its own queue. */
function optionsFor(name: keyof Activities): ActivityOptions {
  const { taskQueue, workflowType } = workflowInfo();
  const isMoved = HEAVY.includes(name) && workflowType !== "qa";
  return { ...POLICY, taskQueue: isMoved ? queueFor("episodes", taskQueue) : taskQueue };
}

export const activities = new Proxy({} as Activities, {
  get: (_, name: keyof Activities): unknown => proxyActivities<Activities>(optionsFor(name))[name],
});

let resumed: Promise<void> | undefined;

/** Runs a paid step, and runs it again after each pause that it meets. */
export async function throughPauses<T>(run: string, step: () => Promise<T | "paused">): Promise<T> {
  for (;;) {
    const result = await step();
    if (result !== "paused") return result;
    resumed ??= activities.untilResumed(run).finally(() => {
      resumed = undefined;
    });
    await resumed;
  }
}

/** The options of a child workflow, whose id extends its parent's. */
export function child(name: string): { workflowId: string; workflowTaskTimeout: number } {
  return {
    workflowId: `${workflowInfo().workflowId}/${name}`,
    workflowTaskTimeout: WORKFLOW_TASK_TIMEOUT_MS,
  };
}
