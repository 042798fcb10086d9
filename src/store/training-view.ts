import type { Outcome } from "../domain/comparison.js";
import type { Purpose } from "../domain/episode.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import type { Round, RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import type { Episode } from "./episodes.js";
import type { Store } from "./store.js";

export type TrainingEpisode = Pick<Episode, "repeat" | "work" | "grade"> & {
  position: number;
  taskId: string;
  outcome: Outcome;
  task(): Promise<Task>;
  journal(): Promise<Entry[]>;
};

/**
 * All that the optimizer's tools are given of the store. No method leads to a validation or test
 * task: rounds carry only scores and positions.
 */
export type TrainingView = {
  episodes(purpose: Purpose): Promise<TrainingEpisode[]>;
  roundsBefore(round: number): Promise<Round[]>;
  getHarness(hash: string): Promise<HarnessFiles>;
  putHarness(files: HarnessFiles): Promise<string>;
};

export function trainingView(store: Store, run: string, tasks: readonly RunTask[]): TrainingView {
  return {
    async episodes(purpose): Promise<TrainingEpisode[]> {
      return (await store.episodes.list(run, purpose)).flatMap((episode) => {
        const { repeat, work, grade, task: position } = episode;
        const task = tasks[position];
        if (task?.split !== "train" || !grade) return [];
        return {
          ...{ repeat, work, grade, position, taskId: task.id, outcome: grade.outcome },
          task: () => store.content.getTask(task.hash),
          journal: () => store.episodes.journal(episode),
        };
      });
    },
    roundsBefore: async (limit) =>
      (await store.runs.rounds(run)).filter(({ round }) => round < limit),
    getHarness: (hash) => store.content.getHarness(hash),
    putHarness: (files) => store.content.putHarness(files),
  };
}
