import type { EpisodeSummary, RunTask } from "../domain/run.js";
import type { Episode } from "./episodes.js";

/** The executor's finished episodes, as users see them. */
export function summarizeEpisodes(
  episodes: readonly Episode[],
  tasks: readonly RunTask[],
): EpisodeSummary[] {
  return episodes.flatMap(({ id, task: position, purpose, repeat, grade, work, generation }) => {
    const task = tasks[position];
    if (!task || !grade) return [];
    return {
      id,
      task: task.id,
      outcome: grade.outcome,
      reason: grade.reason,
      purpose,
      repeat,
      gradedInPlace: task.grading.mode === "in-place",
      restarts: generation,
      source: work?.fork?.source,
    };
  });
}
