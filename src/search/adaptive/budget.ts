/** How the episodes are shared out. */
import type { Settings } from "./jobs.js";
import { clamp } from "./numbers.js";
import type { SearchState } from "./state.js";

export type RoundBudget = { evidence: number; race: number };

const EVIDENCE = { least: 2, usual: 8, most: 24 };
/** Kept back to run the selected harness, if the last race did not. */
export const CONFIRMATION = 2;

/**
 * Enough for every round to have the least evidence and a pair of episodes for each candidate, if
 * probes spend half of what they may. A round opens only if its probes could spend it all.
 */
export function minimumEpisodes({ rounds, candidates, probeEpisodes }: Settings): number {
  const probes = candidates * probeEpisodes;
  const round = Math.ceil(probes / 2) + EVIDENCE.least + 2 * candidates;
  return rounds === 0 ? 0 : rounds * round + Math.floor(probes / 2) + CONFIRMATION;
}

/** Holds while no round's proposals are outstanding. A fork counts until it is known to be free. */
export function unspent({ settings, spent, tickets }: SearchState): number {
  return settings.episodes - spent - tickets.length;
}

/** What the next round may use beside its probes, or nothing if no round is left or affordable. */
export function nextRoundBudget(state: SearchState): RoundBudget | undefined {
  const { settings, roundsOpened, spentOnProbes } = state;
  const rounds = settings.rounds - roundsOpened;
  const worstProbes = settings.candidates * settings.probeEpisodes;
  const left = unspent(state) - CONFIRMATION;
  if (rounds <= 0 || left < worstProbes + EVIDENCE.least) return undefined;
  const usualProbes = roundsOpened > 0 ? spentOnProbes / roundsOpened : worstProbes / 2;
  // The last round's edits are raced after it, which takes a share too.
  const share = (left - rounds * usualProbes) / (rounds + 1);
  // Whatever this round's probes spend, the next round must still be able to open.
  const reserve = Math.min(rounds, 2) * worstProbes + (rounds - 1) * EVIDENCE.least;
  const allowed = Math.min(share, left - reserve);
  const wanted = clamp(allowed / 10, Math.min(EVIDENCE.usual, allowed / 2), EVIDENCE.most);
  const evidence = Math.min(Math.max(Math.round(wanted), EVIDENCE.least), settings.sizes.train);
  return { evidence, race: Math.max(0, Math.floor(allowed - evidence)) };
}
