import { purposes } from "../domain/purpose.js";
import type { EpisodeSummary, RunTask } from "../domain/run.js";
import type { Episode } from "./episodes.js";

/** The executor's finished episodes, as users see them. */
export function summarizeEpisodes(
  episodes: readonly Episode[],
  tasks: readonly RunTask[],
): EpisodeSummary[] {
  return episodes.flatMap(({ id, task: position, purpose, repeat, grade, work, generation }) => {
    const task = tasks[position];
    // A build has no list of tasks: each iteration is its own.
    if (!grade || !(task || purpose === purposes.iteration(position))) return [];
    return {
      id,
      task: task?.id ?? purpose,
      outcome: grade.outcome,
      reason: grade.reason,
      purpose,
      repeat,
      gradedInPlace: task?.grading.mode === "in-place",
      restarts: generation,
      source: work?.fork?.source,
    };
  });
}
