import type { Comparison, Outcome } from "../domain/comparison.js";
import type { Arm } from "../domain/episode.js";
import { testArms } from "../domain/purpose.js";
import type { CompareResult, Conclusion, EvolutionResult, GainContext } from "../domain/run.js";
import { groupingSchema } from "../domain/run.js";
import type { Split } from "../domain/task.js";
import { breakDown } from "../search/breakdown.js";
import { compareOutcomes } from "../search/compare.js";
import { passAtK } from "../search/pass-at-k.js";
import { compareAtLook } from "../search/sequential.js";
import { summarizeEpisodes } from "../store/summaries.js";
import { ablationResult } from "./ablation.js";
import { countHarnessErrors, meanTokens, reportOn } from "./harness-report.js";
import type { RunContext } from "./run-context.js";
import { outcomeOf, pairUp, readSide, type Side } from "./sides.js";

export type Selection = Pick<
  EvolutionResult,
  "harness" | "selectedRound" | "stopReason" | "testRepeats" | "qa"
> & {
  /** The last round's harness, if it was tested too. */
  last?: string | undefined;
};

export async function readSweep(
  run: RunContext,
  arm: Arm,
): Promise<{ outcomes: Outcome[]; harnessErrors: number }> {
  const { episodes } = await readSide(run, arm);
  return { outcomes: episodes.map(outcomeOf), harnessErrors: countHarnessErrors(episodes) };
}

/** The difference that an edit made, by the validation sweeps before and after it. */
export async function measureEdit(
  run: RunContext,
  before: Arm,
  after: Arm,
): Promise<Pick<Comparison, "difference" | "interval">> {
  const pairs = pairUp(run, await readSide(run, before), await readSide(run, after), "validation");
  const { difference, interval } = compareOutcomes(pairs);
  return { difference, interval };
}

export async function measurementResult(
  run: RunContext,
  arms: readonly Arm[],
): Promise<Conclusion> {
  const sides = await Promise.all(arms.map((arm) => readSide(run, arm)));
  const [first, second] = sides as [Side, Side?];
  if (run.spec.parts) return ablationResult(run, first, sides.slice(1));
  const reports = await Promise.all(sides.map((side) => reportOn(run, side)));
  if (second) {
    const comparison = compareOutcomes(pairUp(run, first, second));
    const context = contextOf(run, first, second);
    return {
      state: "completed",
      compare: { ...comparison, ...context, reports, forks: forksOf(second) },
    };
  }

  const outcomes = first.episodes.map(outcomeOf);
  const errors = outcomes.filter((outcome) => outcome === "error").length;
  const passes = outcomes.filter((outcome) => outcome === "pass").length;
  const score = errors < outcomes.length ? passes / (outcomes.length - errors) : null;
  const episodes = summarizeEpisodes(first.episodes, run.tasks);
  return { state: "completed", eval: { harness: first.harness, score, errors, episodes, reports } };
}

async function readTest(
  run: RunContext,
  selected: string,
  last?: string,
): Promise<(harness: string) => Side> {
  const arms = testArms(run.spec.harnesses[0], selected, last);
  const sides = await Promise.all(arms.map((arm) => readSide(run, arm)));
  return (hash) => sides.find(({ harness }) => harness === hash) as Side;
}

export async function testMayStop(
  run: RunContext,
  selected: string,
  look: number,
): Promise<boolean> {
  const sideOf = await readTest(run, selected);
  const pairs = pairUp(run, sideOf(run.spec.harnesses[0]), sideOf(selected), "test");
  return compareAtLook(pairs, look, run.spec.repeats).stop;
}

export async function evolutionResult(run: RunContext, selection: Selection): Promise<Conclusion> {
  const { harnesses, repeats, adaptive } = run.spec;
  const { last, testRepeats } = selection;
  const sideOf = await readTest(run, selection.harness, last);
  const [baseline, candidate] = [sideOf(harnesses[0]), sideOf(selection.harness)];
  const compare = (side: Side, split: Split): Comparison => {
    const pairs = pairUp(run, baseline, side, split);
    if (side === baseline) return testedAlone(compareOutcomes(pairs));
    // When to stop was decided on the test split, so only its comparisons pay for the early looks.
    const looked = adaptive && split === "test";
    return looked ? compareAtLook(pairs, testRepeats, repeats).comparison : compareOutcomes(pairs);
  };
  return {
    state: "completed",
    evolution: {
      ...selection,
      ...contextOf(run, baseline, candidate, "test"),
      initialHarness: harnesses[0],
      test: compare(candidate, "test"),
      ood: run.tasks.some(({ split }) => split === "ood") ? compare(candidate, "ood") : undefined,
      last: last === undefined ? undefined : { harness: last, test: compare(sideOf(last), "test") },
      earlierTestUses: await run.store.runs.otherTestUses(run.id),
      reports: await Promise.all(
        [...new Set([baseline, candidate])].map((side) => reportOn(run, side)),
      ),
    },
  };
}

function testedAlone(comparison: Comparison): Comparison {
  const caveat = "the initial harness was selected, so it was tested alone";
  const errors = comparison.errors / 2;
  const errorsBySide = { baseline: errors, candidate: 0 };
  return {
    ...comparison,
    interval: [0, 0],
    errors,
    errorsBySide,
    errorsMayHideHarm: false,
    caveat,
  };
}

function contextOf(run: RunContext, baseline: Side, candidate: Side, split?: Split): GainContext {
  const tokens = ({ episodes }: Side): number =>
    meanTokens(episodes.filter(({ task }) => run.tasks[task]?.split === split));
  const pairs = pairUp(run, baseline, candidate, split);
  const byId = new Map(run.tasks.map((task) => [task.id, task]));
  const groupings = groupingSchema.options.flatMap((label) => {
    const labelOf = (id: string): string | undefined => byId.get(id)?.[label];
    const differ = new Set(pairs.map(({ task }) => labelOf(task))).size > 1;
    return differ ? [[label, breakDown(pairs, labelOf)]] : [];
  });
  return {
    breakdown: Object.fromEntries(groupings),
    tokensPerTask: { baseline: tokens(baseline), candidate: tokens(candidate) },
    baselinePassAtK: passAtK(pairs.map((pair) => pair.baseline)),
  };
}

function forksOf({ episodes }: Side): CompareResult["forks"] {
  const forks = episodes.flatMap(({ work }) => work?.fork ?? []);
  if (forks.length === 0) return undefined;
  return {
    episodes: forks.length,
    carried: episodes.filter(({ grade }) => grade?.carried).length,
    sharedCalls: forks.reduce((sum, { sharedCalls }) => sum + sharedCalls, 0),
  };
}
