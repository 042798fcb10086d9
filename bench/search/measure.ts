import { range } from "./draws.js";
import { finalTest } from "./final-test.js";
import { type Policy, Simulator } from "./simulator.js";
import { World } from "./world.js";
import type { Parameters } from "./worlds.js";

/** A run is harmed if it ends more than this many points below where it began. */
const HARM = 1;

type Figure =
  | "episodes"
  | "proposals"
  | "gain"
  | "harmed"
  | "testEpisodes"
  | "searchTime"
  | "totalTime"
  | "better";
type Figures = Record<Figure, number>;

/** Means over seeds. Gains are in points, times in mean episodes, `harmed` and `better` shares. */
export type Measurement = Figures & { gainError: number; harmedError: number };

export type Row = { world: string; policy: string; budget: number } & Measurement;

export type Contender = { policy: Policy; stopsEarly?: boolean; close?(): void };

export async function measure(
  parameters: Parameters,
  contender: Contender,
  budget: number,
  seeds: number,
): Promise<Measurement> {
  const runs: Figures[] = [];
  for (const seed of range(0, seeds)) {
    runs.push(await runOnce(new World(parameters, seed), contender, budget));
  }
  const all = (figure: Figure): number[] => runs.map((run) => run[figure]);
  return {
    episodes: mean(all("episodes")),
    proposals: mean(all("proposals")),
    gain: mean(all("gain")),
    gainError: standardError(all("gain")),
    harmed: mean(all("harmed")),
    harmedError: standardError(all("harmed")),
    testEpisodes: mean(all("testEpisodes")),
    searchTime: mean(all("searchTime")),
    totalTime: mean(all("totalTime")),
    better: mean(all("better")),
  };
}

async function runOnce(
  world: World,
  { policy, stopsEarly = false }: Contender,
  budget: number,
): Promise<Figures> {
  const simulator = new Simulator(world);
  const selected = await policy(simulator, budget);
  const { episodes } = simulator;
  const searchTime = simulator.clock.now;
  const verdict = finalTest(simulator, selected, stopsEarly);
  const gain = world.trueGain(selected);
  return {
    episodes,
    proposals: world.proposals,
    gain,
    harmed: Number(gain < -HARM),
    testEpisodes: simulator.episodes - episodes,
    searchTime,
    totalTime: simulator.clock.now,
    better: Number(verdict === "better"),
  };
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function standardError(values: readonly number[]): number {
  const centre = mean(values);
  const variance = mean(values.map((value) => (value - centre) ** 2));
  return Math.sqrt(variance / Math.max(1, values.length - 1));
}
