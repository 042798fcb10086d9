/** Simulated comparisons of two harnesses, for measuring the tests' error rates and power. */
import { uniformFloat32 } from "pure-rand/distribution/uniformFloat32";
import type { Comparison, Outcome, PairedOutcomes } from "../../src/domain/comparison.js";
import { compareOutcomes, decide } from "../../src/search/compare.js";
import { type Random, seededRandom } from "../../src/search/random.js";
import { compareAtLook, decideAtLook, isPlannedLook } from "../../src/search/sequential.js";
import { range } from "./draws.js";

export type Suite = {
  name: string;
  repeats: number;
  /** The shares of tasks that are always solved, and solved half the time. The rest never are. */
  always: number;
  coinFlip: number;
  familySize: number;
  /** A family's tasks also share their luck under each harness, in all repeats. */
  sharedLuck: boolean;
};

/** In three repeats, 50% of these tasks never pass, 25% always do and 25% are unstable. */
export const RELEASED: Suite = {
  name: "like the released outcomes",
  repeats: 3,
  always: 5 / 24,
  coinFlip: 1 / 3,
  familySize: 1,
  sharedLuck: false,
};

/** A 1 for each pass, task after task, with a task's repeats side by side. */
type Trial = { suite: Suite; tasks: number; baseline: Uint8Array; candidate: Uint8Array };

/** A way to compare. `inFull` costs far more than `decide`, and must reach the same verdict. */
export type Rule = {
  decide(trial: Trial): { verdict: Comparison["verdict"]; repeats: number };
  inFull(pairs: PairedOutcomes[], repeatsUsed: number, repeats: number): Comparison;
};

export const ALL_REPEATS: Rule = {
  decide: (trial) => {
    const { repeats } = trial.suite;
    return { verdict: decide(leadsOf(trial, repeats)).verdict, repeats };
  },
  inFull: (pairs) => compareOutcomes(pairs),
};

export const STOPPING_EARLY: Rule = {
  decide: (trial) => {
    const looks = trial.suite.repeats;
    for (let look = 1; ; look++) {
      if (!isPlannedLook(look, looks)) continue;
      const { verdict, stop } = decideAtLook({ gains: leadsOf(trial, look) }, look, looks);
      if (stop) return { verdict, repeats: look };
    }
  },
  inFull: (pairs, look, looks) => compareAtLook(pairs, look, looks).comparison,
};

export type Experiment = {
  rule: Rule;
  suite: Suite;
  tasks: number;
  gain: number;
  trials: number;
  /** How many of the trials get an interval. */
  intervals: number;
};

/** Shares of trials, but `repeatsUsed` is the share of the planned repeats that were run. */
export type Rates = { better: number; worse: number; coverage: number; repeatsUsed: number };

export function simulate({ rule, suite, tasks, gain, trials, intervals }: Experiment): Rates {
  const random = seededRandom(tasks + Math.round(gain * 1e8));
  const size = tasks * suite.repeats;
  const trial = { suite, tasks, baseline: new Uint8Array(size), candidate: new Uint8Array(size) };
  const counts = { better: 0, worse: 0, undecided: 0, repeats: 0, intervals: 0, covered: 0 };
  for (let index = 0; index < trials; index++) {
    redraw(trial, gain, random);
    const { verdict, repeats } = rule.decide(trial);
    counts[verdict]++;
    counts.repeats += repeats;
    if (index % Math.ceil(trials / intervals) !== 0) continue;
    const whole = rule.inFull(pairsOf(trial), repeats, suite.repeats);
    if (whole.verdict !== verdict) {
      throw new Error("The verdict alone differs from that of the whole comparison.");
    }
    counts.intervals++;
    if (whole.interval[0] <= gain && gain <= whole.interval[1]) counts.covered++;
  }
  return {
    better: counts.better / trials,
    worse: counts.worse / trials,
    coverage: counts.covered / counts.intervals,
    repeatsUsed: counts.repeats / trials / suite.repeats,
  };
}

/** Draws new tasks and their passes. A gain makes some of the families always pass. */
function redraw({ suite, tasks, baseline, candidate }: Trial, gain: number, random: Random): void {
  const { always, coinFlip, repeats, familySize, sharedLuck } = suite;
  const curedShare = gain / (1 - always - coinFlip / 2);
  const luck = { baseline: 0.5, candidate: 0.5 };
  let cured = false;
  for (let task = 0; task < tasks; task++) {
    const startsFamily = task % familySize === 0;
    if (sharedLuck && startsFamily) {
      luck.baseline = uniformFloat32(random);
      luck.candidate = uniformFloat32(random);
    }
    const kind = uniformFloat32(random);
    const [first, end] = [task * repeats, (task + 1) * repeats];
    const draw = (passes: Uint8Array, chance: number): void => {
      for (let at = first; at < end; at++) {
        passes[at] = Number(
          kind < coinFlip ? uniformFloat32(random) < chance : kind < coinFlip + always,
        );
      }
    };
    draw(baseline, luck.baseline);
    draw(candidate, luck.candidate);
    if (gain > 0 && startsFamily) cured = uniformFloat32(random) < curedShare;
    if (cured) candidate.fill(1, first, end);
  }
}

/** Each family's lead in the first `repeats` repeats. */
function leadsOf({ suite, tasks, baseline, candidate }: Trial, repeats: number): number[] {
  const leads: number[] = [];
  for (let first = 0; first < tasks; first += suite.familySize) {
    let lead = 0;
    for (let task = first; task < Math.min(first + suite.familySize, tasks); task++) {
      const start = task * suite.repeats;
      for (let at = start; at < start + repeats; at++) {
        lead += (candidate[at] as number) - (baseline[at] as number);
      }
    }
    leads.push(lead);
  }
  return leads;
}

function pairsOf({ suite, tasks, baseline, candidate }: Trial): PairedOutcomes[] {
  const outcomes = (passes: Uint8Array, task: number): Outcome[] =>
    range(task * suite.repeats, suite.repeats).map((at) => (passes[at] ? "pass" : "fail"));
  return range(0, tasks).map((task) => ({
    task: String(task),
    family: String(Math.floor(task / suite.familySize)),
    baseline: outcomes(baseline, task),
    candidate: outcomes(candidate, task),
  }));
}
