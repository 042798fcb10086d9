import { purposes } from "../../domain/purpose.js";
import type { EpisodeOutline } from "../../store/outlines.js";

/**
 * Gives the round in which an episode ran, if any. A race's purpose names none, but its jobs are
 * numbered in order with each round's evidence, and a job's number is its episode's repeat.
 */
export function roundsOf(
  episodes: readonly EpisodeOutline[],
): (episode: EpisodeOutline) => number | undefined {
  const firstJobs: number[] = [];
  for (const { purpose, repeat } of episodes) {
    const round = purpose.startsWith("train/") ? namedRound(purpose) : undefined;
    if (round !== undefined) firstJobs[round] = Math.min(repeat, firstJobs[round] ?? Infinity);
  }
  return ({ purpose, repeat }) =>
    purpose === purposes.race
      ? Math.max(
          1,
          firstJobs.findLastIndex((first) => first <= repeat),
        )
      : namedRound(purpose);
}

function namedRound(purpose: string): number | undefined {
  const [phase, round] = purpose.split("/");
  return phase !== "ablate" && /^\d+$/.test(round ?? "") ? Number(round) : undefined;
}
