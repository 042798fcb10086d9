import { parseArgs } from "node:util";
import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import type { Comparison, Outcome } from "../src/domain/comparison.js";
import { compareOutcomes, decide } from "../src/search/compare.js";
import { type Random, seededRandom } from "../src/search/random.js";

const USAGE = "Usage: npm run bench:statistics -- [--json] [--sizes 5-500|10,50] [--trials 10000]";
const FALSE_VERDICT_BOUND = 0.055;
const SPOT_SIZES = [10, 20, 50, 100, 200, 500];
const GAINS = [0.05, 0.1, 0.2];
/** A whole comparison costs far more than its verdict, so few trials get an interval. */
const TRIALS_PER_INTERVAL = 25;

type World = {
  name: string;
  repeats: number;
  /** The shares of tasks that are always solved, and solved half the time. The rest never are. */
  always: number;
  coinFlip: number;
  /** Above 1, a family's tasks also share their luck under each harness. */
  familySize: number;
};

/** In three repeats, 50% of these tasks never pass, 25% always do and 25% are unstable. */
const RELEASED: World = {
  name: "like the released outcomes",
  repeats: 3,
  always: 5 / 24,
  coinFlip: 1 / 3,
  familySize: 1,
};
const SPOT_WORLDS: World[] = [
  { ...RELEASED, name: "all coin flips", always: 0, coinFlip: 1 },
  { ...RELEASED, name: "one repeat", repeats: 1 },
  { ...RELEASED, name: "correlated families of 5", always: 0, coinFlip: 1, familySize: 5 },
];

type Trial = { baseline: Uint8Array; candidate: Uint8Array };

/** Draws new tasks and their passes. A gain makes some of the tasks always pass. */
function drawTrial(trial: Trial, world: World, gain: number, random: Random): void {
  const { always, coinFlip, repeats, familySize } = world;
  const cured = gain / (1 - always - coinFlip / 2);
  let baselineLuck = 0.5;
  let candidateLuck = 0.5;
  for (let task = 0; task < trial.baseline.length; task++) {
    if (familySize > 1 && task % familySize === 0) {
      baselineLuck = uniformFloat32(random);
      candidateLuck = uniformFloat32(random);
    }
    const kind = uniformFloat32(random);
    const settled = kind < coinFlip + always ? repeats : 0;
    trial.baseline[task] = kind < coinFlip ? passes(repeats, baselineLuck, random) : settled;
    trial.candidate[task] = kind < coinFlip ? passes(repeats, candidateLuck, random) : settled;
    if (cured > 0 && uniformFloat32(random) < cured) trial.candidate[task] = repeats;
  }
}

function passes(repeats: number, chance: number, random: Random): number {
  let count = 0;
  for (let repeat = 0; repeat < repeats; repeat++) count += Number(uniformFloat32(random) < chance);
  return count;
}

function verdictOf({ baseline, candidate }: Trial, { familySize }: World): Comparison["verdict"] {
  const leads: number[] = [];
  for (let first = 0; first < baseline.length; first += familySize) {
    let lead = 0;
    for (let task = first; task < Math.min(first + familySize, baseline.length); task++) {
      lead += (candidate[task] as number) - (baseline[task] as number);
    }
    if (lead !== 0) leads.push(lead);
  }
  return decide(leads).verdict;
}

function compareInFull(trial: Trial, world: World): Comparison {
  const outcomes = (passed = 0): Outcome[] =>
    Array.from({ length: world.repeats }, (_, repeat) => (repeat < passed ? "pass" : "fail"));
  const comparison = compareOutcomes(
    Array.from(trial.baseline, (passed, task) => ({
      task: String(task),
      family: String(Math.floor(task / world.familySize)),
      baseline: outcomes(passed),
      candidate: outcomes(trial.candidate[task]),
    })),
  );
  if (comparison.verdict === verdictOf(trial, world)) return comparison;
  throw new Error("The verdict alone differs from that of the whole comparison.");
}

type Rates = { better: number; worse: number; coverage: number };

function simulate(world: World, tasks: number, gain: number, trials: number): Rates {
  const random = seededRandom(tasks + Math.round(gain * 1e8));
  const trial = { baseline: new Uint8Array(tasks), candidate: new Uint8Array(tasks) };
  const counts = { better: 0, worse: 0, undecided: 0, intervals: 0, covered: 0 };
  for (let index = 0; index < trials; index++) {
    drawTrial(trial, world, gain, random);
    counts[verdictOf(trial, world)]++;
    if (index % (gain > 0 ? TRIALS_PER_INTERVAL : trials) !== 0) continue;
    const [low, high] = compareInFull(trial, world).interval;
    counts.intervals++;
    if (low <= gain && gain <= high) counts.covered++;
  }
  return {
    better: counts.better / trials,
    worse: counts.worse / trials,
    coverage: counts.covered / counts.intervals,
  };
}

function measure(sizes: number[], spotSizes: number[], trials: number) {
  const falseVerdicts = [RELEASED, ...SPOT_WORLDS].map((world) => {
    const rates = (world === RELEASED ? sizes : spotSizes).map((tasks) => {
      const { better, worse } = simulate(world, tasks, 0, trials);
      return { tasks, rate: Math.round((better + worse) * trials) / trials };
    });
    const worst = rates.reduce((most, next) => (next.rate > most.rate ? next : most));
    return { world: world.name, worst, rates };
  });
  const power = spotSizes.flatMap((tasks) =>
    GAINS.map((gain) => {
      const { better, coverage } = simulate(RELEASED, tasks, gain, trials);
      return { tasks, gain, power: better, coverage };
    }),
  );
  const holds = falseVerdicts.every(({ worst }) => worst.rate < FALSE_VERDICT_BOUND);
  return { simulated: true, trials, bound: FALSE_VERDICT_BOUND, holds, falseVerdicts, power };
}

function printTables({ trials, holds, falseVerdicts, power }: ReturnType<typeof measure>): void {
  const percent = (share: number): string => `${(share * 100).toFixed(2)}%`;
  console.log(`Simulated, with ${trials} trials of each size. A harness against itself:`);
  console.table(
    falseVerdicts.map(({ world, worst, rates }) => ({
      world,
      sizes: rates.length,
      "most false verdicts": percent(worst.rate),
      "at tasks": worst.tasks,
    })),
  );
  console.log("A true gain:");
  console.table(
    power.map((row) => ({
      tasks: row.tasks,
      points: Math.round(row.gain * 100),
      "called better": percent(row.power),
      "interval covers it": percent(row.coverage),
    })),
  );
  console.log(`The bound of ${percent(FALSE_VERDICT_BOUND)} ${holds ? "holds" : "is broken"}.`);
}

function parseCount(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`"${text}" is not a whole number above zero.`);
}

function parseSizes(text: string): number[] {
  return text.split(",").flatMap((range) => {
    const ends = range.split("-").map(parseCount);
    const first = Math.min(...ends);
    return Array.from({ length: Math.max(...ends) - first + 1 }, (_, offset) => first + offset);
  });
}

function readOptions(): { json: boolean; sizes: number[]; spotSizes: number[]; trials: number } {
  try {
    const { values } = parseArgs({
      options: {
        json: { type: "boolean", default: false },
        sizes: { type: "string", default: "5-500" },
        trials: { type: "string", default: "10000" },
      },
    });
    const sizes = parseSizes(values.sizes);
    const spotSizes = sizes.length > SPOT_SIZES.length ? SPOT_SIZES : sizes;
    return { json: values.json, sizes, spotSizes, trials: parseCount(values.trials) };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

const options = readOptions();
const results = measure(options.sizes, options.spotSizes, options.trials);
if (options.json) console.log(JSON.stringify(results));
else printTables(results);
process.exitCode = results.holds ? 0 : 1;
