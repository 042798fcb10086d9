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
  firstRepeat?: number;
  /** Each episode of a later arm forks from the first arm's, whatever the outcome of that one. */
  forks?: boolean;
};

/** Runs every arm on every task, `concurrency` episodes at a time. Outcomes go to the store. */
export async function evaluation(plan: Evaluation, done = 0): Promise<void> {
  const { run, arms } = plan;
  const total = arms.length * plan.tasks.length * plan.repeats;
  const atOnce = plan.forks ? arms.length : 1;
  const end = Math.min(total, done + atOnce * Math.ceil(EPISODES_PER_HISTORY / atOnce));
  let next = done;
  const lane = async (): Promise<void> => {
    while (next < end) {
      const [first, ...forks] = positions(next, atOnce).map((index) => episodeAt(plan, index)) as [
        EpisodeKey,
        ...EpisodeKey[],
      ];
      next += atOnce;
      await throughPauses(run, () => activities.runEpisode(run, first));
      for (const key of forks)
        await throughPauses(run, () => activities.runEpisode(run, key, first));
    }
  };
  await allFinished(Array.from({ length: plan.concurrency }, lane));
  if (end < total) await continueAsNew<typeof evaluation>(plan, end);
}

/** Arms alternate, so that a change in the model or the machine touches them all alike. */
function episodeAt({ arms, tasks, firstRepeat = 0 }: Evaluation, index: number): EpisodeKey {
  const pair = Math.floor(index / arms.length);
  return {
    ...(arms[index % arms.length] as Arm),
    task: tasks[pair % tasks.length] as number,
    repeat: firstRepeat + Math.floor(pair / tasks.length),
  };
}

/** Runs an evaluation as a child of the calling workflow. */
export async function evaluate(plan: Evaluation): Promise<void> {
  if (plan.tasks.length === 0 || plan.arms.length === 0) return;
  const name = [plan.arms[0]?.purpose, plan.firstRepeat].filter(Boolean).join("/");
  await executeChild(evaluation, { ...child(name), args: [plan] });
}

export function positions(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}
