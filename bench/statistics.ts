import { parseArgs } from "node:util";
import { detectableEffect } from "../src/search/power.js";
import {
  ALL_REPEATS,
  RELEASED,
  type Rule,
  STOPPING_EARLY,
  type Suite,
  simulate,
} from "./search/trials.js";

const USAGE = "Usage: npm run bench:statistics -- [--json] [--sizes 5-500|10,50] [--trials 10000]";
const FALSE_VERDICT_BOUND = 0.055;
const SPOT_SIZES = [10, 20, 50, 100, 200, 500];
const GAINS = [0.05, 0.1, 0.2];
/** A whole comparison costs far more than its verdict, so few trials get an interval. */
const TRIALS_PER_INTERVAL = 25;

const COIN_FLIPS: Suite = { ...RELEASED, name: "all coin flips", always: 0, coinFlip: 1 };
const ONE_REPEAT: Suite = { ...RELEASED, name: "one repeat", repeats: 1 };
const TEN_REPEATS: Suite = { ...RELEASED, name: "ten repeats", repeats: 10 };
const FAMILIES: Suite = { ...RELEASED, name: "families of 5", familySize: 5 };
const CORRELATED: Suite = {
  ...COIN_FLIPS,
  name: "correlated families of 5",
  familySize: 5,
  sharedLuck: true,
};

function measureRule(
  rule: Rule,
  sizesBySuite: [Suite, number[]][],
  sizes: number[],
  trials: number,
) {
  const falseVerdicts = sizesBySuite.map(([suite, suiteSizes]) => {
    const rates = suiteSizes.map((tasks) => {
      const { better, worse, repeatsUsed } = simulate({
        rule,
        suite,
        tasks,
        gain: 0,
        trials,
        intervals: 1,
      });
      return { tasks, rate: Math.round((better + worse) * trials) / trials, repeatsUsed };
    });
    const worst = rates.reduce((most, next) => (next.rate > most.rate ? next : most));
    return { world: suite.name, worst, rates };
  });
  const intervals = trials / TRIALS_PER_INTERVAL;
  const power = sizes.flatMap((tasks) =>
    GAINS.map((gain) => {
      const { better, coverage, repeatsUsed } = simulate({
        rule,
        suite: RELEASED,
        tasks,
        gain,
        trials,
        intervals,
      });
      return { tasks, gain, power: better, coverage, repeatsUsed };
    }),
  );
  return { falseVerdicts, power };
}

/** How often the final test finds the effect that it is said to find four times in five. */
function checkDetectableEffects(sizes: number[], trials: number) {
  return [RELEASED, ONE_REPEAT, TEN_REPEATS, FAMILIES].flatMap((suite) =>
    sizes.flatMap((tasks) => {
      const families = Math.ceil(tasks / suite.familySize);
      const gain = detectableEffect({ tasks, families, repeats: suite.repeats });
      if (gain === undefined) return [];
      const { better } = simulate({
        rule: STOPPING_EARLY,
        suite,
        tasks,
        gain,
        trials,
        intervals: 1,
      });
      return [{ world: suite.name, tasks, gain, power: better }];
    }),
  );
}

function measure(sizes: number[], spotSizes: number[], trials: number) {
  const atSpots = (...suites: Suite[]): [Suite, number[]][] =>
    suites.map((suite) => [suite, spotSizes]);
  const fixed = measureRule(
    ALL_REPEATS,
    [[RELEASED, sizes], ...atSpots(COIN_FLIPS, ONE_REPEAT, CORRELATED)],
    spotSizes,
    trials,
  );
  const sequential = measureRule(
    STOPPING_EARLY,
    atSpots(RELEASED, COIN_FLIPS, TEN_REPEATS, CORRELATED),
    spotSizes,
    trials,
  );
  const detectable = checkDetectableEffects(spotSizes, trials);
  const holds = [...fixed.falseVerdicts, ...sequential.falseVerdicts].every(
    ({ worst }) => worst.rate < FALSE_VERDICT_BOUND,
  );
  return {
    simulated: true,
    trials,
    bound: FALSE_VERDICT_BOUND,
    holds,
    ...fixed,
    sequential,
    detectable,
  };
}

function percent(share: number): string {
  return `${(share * 100).toFixed(2)}%`;
}

function printRule(title: string, { falseVerdicts, power }: ReturnType<typeof measureRule>): void {
  console.log(`${title}, a harness against itself:`);
  console.table(
    falseVerdicts.map(({ world, worst, rates }) => ({
      world,
      sizes: rates.length,
      "most false verdicts": percent(worst.rate),
      "at tasks": worst.tasks,
    })),
  );
  console.log(`${title}, a true gain:`);
  console.table(
    power.map((row) => ({
      tasks: row.tasks,
      points: Math.round(row.gain * 100),
      "called better": percent(row.power),
      "interval covers it": percent(row.coverage),
      "repeats used": percent(row.repeatsUsed),
    })),
  );
}

function printTables(results: ReturnType<typeof measure>): void {
  console.log(`Simulated, with ${results.trials} trials of each size.`);
  printRule("With all repeats", results);
  printRule("Stopping early", results.sequential);
  console.log("The effect that the final test is said to detect:");
  console.table(
    results.detectable.map(({ world, tasks, gain, power }) => ({
      world,
      tasks,
      points: Math.round(gain * 100),
      "called better": percent(power),
    })),
  );
  const state = results.holds ? "holds" : "is broken";
  console.log(`The bound of ${percent(FALSE_VERDICT_BOUND)} ${state}.`);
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
