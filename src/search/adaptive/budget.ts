import type { Settings } from "./jobs.js";

export function minimumEpisodes({ rounds, candidates, probeEpisodes }: Settings): number {
  return rounds === 0 ? 0 : candidates * probeEpisodes + rounds * (2 + 2 * candidates) + 2;
}
