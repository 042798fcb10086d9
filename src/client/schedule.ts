/** How many episodes a run will take, and how its budget is shared between search and test. */
import type { Config } from "../domain/config.js";
import type { RunSpec } from "../domain/run.js";
import type { Split } from "../domain/task.js";
import { minimumEpisodes } from "../search/adaptive/search.js";
import { estimateEpisodes, finalTestEpisodes } from "../search/paper.js";

const TEST_REPEATS = 3;
const PROBE_UNITS = { paper: 8, adaptive: 4 };
const ADAPTIVE_SHARE = 1 / 3;
/** A search that is short of episodes gives a candidate one unit for each five that it has for it. */
const THRIFTY_PROBES = { least: 2, episodesPerUnit: 5 };

export type Schedule = Pick<
  RunSpec,
  "repeats" | "estimatedEpisodes" | "reservedEpisodes" | "adaptive"
> & {
  probeBudget: number;
};

export function scheduleEvolution(
  config: Config,
  sizes: Record<Split, number>,
  initial: { harness: string; characters: number },
): Schedule {
  const { protocol, rounds, candidates, budget, seed } = config;
  const probing = config.verification !== "none";
  const testOf = (testRepeats: number): number =>
    finalTestEpisodes({ ...config, sizes, testRepeats });
  const paperSearch = (planned: number, units: number): number =>
    estimateEpisodes({
      sizes,
      candidates,
      rounds: planned,
      probeBudget: probing ? units : 0,
      testRepeats: 0,
    });

  if (protocol === "paper") {
    const { probeBudget = PROBE_UNITS.paper } = config;
    const repeats = config.testRepeats ?? TEST_REPEATS;
    const reservedEpisodes = testOf(repeats);
    const rollbacks = rounds > 0 ? (rounds + 1) * sizes.rollback : 0;
    const estimatedEpisodes = paperSearch(rounds, probeBudget) + rollbacks + reservedEpisodes;
    return { probeBudget, repeats, reservedEpisodes, estimatedEpisodes };
  }

  // A run of no rounds may be given some later, each at the price of this one.
  const usual = Math.round(ADAPTIVE_SHARE * paperSearch(Math.max(1, rounds), PROBE_UNITS.paper));
  const limit = budget.episodes ?? Infinity;
  const wanted = config.searchEpisodes ?? usual;
  const forTest = Math.max(limit - wanted, limit / 2);
  const affordable = Math.floor(Math.min(TEST_REPEATS * testOf(1), forTest) / testOf(1));
  const repeats = config.testRepeats ?? Math.max(1, affordable);
  const reservedEpisodes = testOf(repeats);

  const allowance = Math.min(wanted, limit - reservedEpisodes);
  const units = Math.floor(
    allowance / (Math.max(1, rounds) * candidates) / THRIFTY_PROBES.episodesPerUnit,
  );
  const { probeBudget = Math.max(THRIFTY_PROBES.least, Math.min(PROBE_UNITS.adaptive, units)) } =
    config;

  // `verify` may run a task twice for one unit, and a self-update has units of its own.
  const conversations = candidates + Number(config.selfEvolution);
  const runsPerUnit = config.verification === "full" ? 2 : Number(probing);
  const probeEpisodes = Math.ceil((runsPerUnit * probeBudget * conversations) / candidates);
  const settings = { seed, sizes, initial, rounds, candidates, probeEpisodes, episodes: 0 };
  const episodes = Math.max(minimumEpisodes(settings), allowance);
  return {
    probeBudget,
    repeats,
    reservedEpisodes,
    estimatedEpisodes: (rounds > 0 ? episodes : 0) + reservedEpisodes,
    adaptive: { ...settings, episodes },
  };
}
