/**
 * A comparison that may stop before its last repeat. The level is shared out among the looks in
 * advance, so all their verdicts and intervals hold at once, whichever look turns out to be the last.
 */
import type { Comparison, PairedOutcomes } from "../domain/comparison.js";
import { compareOutcomes, decide, familyLeads } from "./compare.js";
import { clustersNeeded } from "./sign-flip.js";

/** More looks would each get too little of the level to be of use. */
const EARLY_LOOKS = [
  { thirdsDone: 1, levelShare: 0.04, givesUpAt: Infinity },
  // From a p-value this high, the last third hardly ever reaches a verdict.
  { thirdsDone: 2, levelShare: 0.16, givesUpAt: 0.5 },
];

type Plan = { levelShare: number; givesUpAt: number };

/**
 * The comparison after `look` of at most `looks` repeats, and whether to stop there. Later repeats
 * in `pairs` are ignored. Only a look that stops has a result to report.
 */
export function compareAtLook(
  pairs: readonly PairedOutcomes[],
  look: number,
  looks: number,
): { comparison: Comparison; stop: boolean } {
  const seen = pairs.map((pair) => ({
    ...pair,
    baseline: pair.baseline.slice(0, look),
    candidate: pair.candidate.slice(0, look),
  }));
  return {
    comparison: compareOutcomes(seen, planFor(look, looks).levelShare),
    stop: decideAtLook(familyLeads(seen), look, looks).stop,
  };
}

/** The verdict alone, from the leads that `decide` takes. It costs far less than an interval. */
export function decideAtLook(
  { gains, losses }: { gains: readonly number[]; losses?: readonly number[] },
  look: number,
  looks: number,
): { verdict: Comparison["verdict"]; stop: boolean } {
  const { levelShare, givesUpAt } = planFor(look, looks);
  const { verdict } = decide(gains, losses, levelShare);
  if (verdict !== "undecided" || look === looks) return { verdict, stop: true };
  // With too few families, giving up would leave the user with an interval that says nothing.
  const hasInterval = gains.length >= clustersNeeded(levelShare);
  return { verdict, stop: hasInterval && decide(gains, losses).pValue >= givesUpAt };
}

/** Whether the comparison can stop after this many repeats. */
export function isPlannedLook(look: number, looks: number): boolean {
  return planFor(look, looks).levelShare > 0;
}

/** The numbers of repeats after which a final test is looked at. One repeat scores a lone harness. */
export function looksOf(repeats: number, test: { stopsEarly: boolean; arms: number }): number[] {
  if (!test.stopsEarly) return [repeats];
  const all = Array.from({ length: repeats }, (_, index) => index + 1);
  return test.arms === 1 ? [1] : all.filter((look) => isPlannedLook(look, repeats));
}

function planFor(look: number, looks: number): Plan {
  if (!Number.isInteger(look) || !Number.isInteger(looks) || look < 1 || look > looks) {
    throw new RangeError(`There is no look ${look} of ${looks}.`);
  }
  const early = EARLY_LOOKS.map((plan) => ({
    ...plan,
    look: Math.ceil((plan.thirdsDone * looks) / 3),
  })).filter((plan) => plan.look < looks);
  if (look < looks) {
    return early.find((plan) => plan.look === look) ?? { levelShare: 0, givesUpAt: Infinity };
  }
  const spent = early.reduce((sum, { levelShare }) => sum + levelShare, 0);
  return { levelShare: 1 - spent, givesUpAt: 0 };
}
