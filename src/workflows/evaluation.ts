import { continueAsNew, executeChild } from "@temporalio/workflow";
import type { Arm, EpisodeKey } from "../domain/episode.js";
import { allFinished } from "../domain/promises.js";
import { activities, child, throughPauses } from "./activities.js";

/** About 6,000 history events. */
const EPISODES_PER_HISTORY = 1000;

export type Evaluation = {
  run: string;
  concurrency: number;
  arms: readonly Arm[];
  tasks: readonly number[];
  repeats: number;
};

/** Runs every arm on every task, `concurrency` episodes at a time. Outcomes go to the store. */
export async function evaluation(plan: Evaluation, done = 0): Promise<void> {
  const total = plan.arms.length * plan.tasks.length * plan.repeats;
  const end = Math.min(total, done + EPISODES_PER_HISTORY);
  let next = done;
  const lane = async (): Promise<void> => {
    while (next < end) {
      const key = episodeAt(plan, next++);
      await throughPauses(plan.run, () => activities.runEpisode(plan.run, key));
    }
  };
  await allFinished(Array.from({ length: plan.concurrency }, lane));
  if (end < total) await continueAsNew<typeof evaluation>(plan, end);
}

/** Arms alternate, so that a change in the model or the machine touches them all alike. */
function episodeAt({ arms, tasks }: Evaluation, index: number): EpisodeKey {
  const pair = Math.floor(index / arms.length);
  return {
    ...(arms[index % arms.length] as Arm),
    task: tasks[pair % tasks.length] as number,
    repeat: Math.floor(pair / tasks.length),
  };
}

/** Runs an evaluation as a child of the calling workflow. */
export async function evaluate(plan: Evaluation): Promise<void> {
  if (plan.tasks.length === 0 || plan.arms.length === 0) return;
  await executeChild(evaluation, { ...child(plan.arms[0]?.purpose ?? ""), args: [plan] });
}

export function positions(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}
