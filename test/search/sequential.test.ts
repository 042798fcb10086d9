import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ALL_REPEATS, RELEASED, STOPPING_EARLY, simulate } from "../../bench/search/trials.js";
import type { Outcome, PairedOutcomes } from "../../src/domain/comparison.js";
import { compareOutcomes } from "../../src/search/compare.js";
import { compareAtLook, isPlannedLook } from "../../src/search/sequential.js";

const SEEDED = { seed: 1, numRuns: 40 };

/** Each group is a number of tasks, and their outcome in every repeat under each harness. */
function suite(...groups: [number, Outcome, Outcome][]): PairedOutcomes[] {
  return groups
    .flatMap((group) => Array.from({ length: group[0] }, () => group))
    .map(([, baseline, candidate], index) => ({
      task: `t${index}`,
      family: `f${index}`,
      baseline: Array(3).fill(baseline),
      candidate: Array(3).fill(candidate),
    }));
}

/** The candidate tends to be ahead, so that verdicts occur. */
function suites(repeats: number): fc.Arbitrary<PairedOutcomes[]> {
  const mostly = (usual: Outcome): fc.Arbitrary<Outcome[]> =>
    fc.array(
      fc.oneof(
        { arbitrary: fc.constant(usual), weight: 2 },
        { arbitrary: fc.constantFrom<Outcome>("pass", "fail", "error"), weight: 1 },
      ),
      { minLength: repeats, maxLength: repeats },
    );
  const pair = fc.record({
    family: fc.nat(40),
    baseline: mostly("fail"),
    candidate: mostly("pass"),
  });
  return fc
    .array(pair, { maxLength: 40, size: "max" })
    .map((pairs) =>
      pairs.map((one, task) => ({ ...one, task: `t${task}`, family: `f${one.family}` })),
    );
}

describe("examples", () => {
  test.each([
    [10, 1],
    [8, 2],
    [6, 3],
  ])("%i fixed tasks are the least that stop the test at look %i of 3", (fixed, look) => {
    const withFixes = (count: number): PairedOutcomes[] =>
      suite([count, "fail", "pass"], [20, "pass", "pass"]);
    expect(compareAtLook(withFixes(fixed), look, 3)).toMatchObject({
      stop: true,
      comparison: { verdict: "better" },
    });
    expect(compareAtLook(withFixes(fixed - 1), look, 3)).toMatchObject({
      stop: look === 3,
      comparison: { verdict: "undecided" },
    });
  });

  test("gives up on equal harnesses after two thirds of the repeats, and not before", () => {
    const pairs = suite([3, "fail", "pass"], [3, "pass", "fail"], [50, "pass", "pass"]);
    expect([1, 2].map((look) => compareAtLook(pairs, look, 3).stop)).toEqual([false, true]);
  });

  test("does not give up where that would leave no interval", () => {
    expect(compareAtLook(suite([7, "pass", "pass"]), 2, 3).stop).toBe(false);
  });

  test("errors cannot stop the test with a verdict", () => {
    const { comparison, stop } = compareAtLook(suite([30, "error", "pass"]), 1, 3);
    expect([comparison.verdict, stop]).toEqual(["undecided", false]);
  });

  test.each([
    [1, [1]],
    [2, [1, 2]],
    [4, [2, 3, 4]],
    [100, [34, 67, 100]],
  ])("with %i repeats, it can stop after %j", (looks, planned) => {
    const all = Array.from({ length: looks }, (_, index) => index + 1);
    expect(all.filter((look) => isPlannedLook(look, looks))).toEqual(planned);
  });

  test("between planned looks it claims nothing", () => {
    expect(compareAtLook(suite([30, "fail", "pass"]), 1, 10)).toMatchObject({
      stop: false,
      comparison: { verdict: "undecided", interval: [-1, 1], pValue: 1 },
    });
  });

  test.each([0, 4, 1.5, Number.NaN])("refuses look %d of 3", (look) => {
    expect(() => compareAtLook([], look, 3)).toThrow(RangeError);
  });
});

describe("properties", () => {
  test("one repeat gives the plain comparison", () => {
    fc.assert(
      fc.property(suites(1), (pairs) => {
        expect(compareAtLook(pairs, 1, 1)).toEqual({
          comparison: compareOutcomes(pairs),
          stop: true,
        });
      }),
      SEEDED,
    );
  });

  test("the verdict, the p-value and the interval agree, and a verdict stops the test", () => {
    fc.assert(
      fc.property(suites(3), fc.integer({ min: 1, max: 3 }), fc.boolean(), (drawn, look, swap) => {
        const pairs = drawn.map((pair) =>
          swap ? { ...pair, baseline: pair.candidate, candidate: pair.baseline } : pair,
        );
        const { comparison, stop } = compareAtLook(pairs, look, 3);
        const { verdict, interval, pValue } = comparison;
        expect(interval[0] > 0).toBe(verdict === "better");
        expect(interval[1] < 0).toBe(verdict === "worse");
        expect(pValue <= 0.05).toBe(verdict !== "undecided");
        if (verdict !== "undecided" || look === 3) expect(stop).toBe(true);
      }),
      SEEDED,
    );
  });

  test("a look ignores later repeats", () => {
    fc.assert(
      fc.property(suites(3), (pairs) => {
        const first = pairs.map((pair) => ({
          ...pair,
          baseline: pair.baseline.slice(0, 1),
          candidate: pair.candidate.slice(0, 1),
        }));
        expect(compareAtLook(pairs, 1, 3)).toEqual(compareAtLook(first, 1, 3));
      }),
      { ...SEEDED, numRuns: 15 },
    );
  });
});

describe("simulated", () => {
  test("equal harnesses get each false verdict at most 2.5% of the time", () => {
    const suite = { ...RELEASED, always: 0, coinFlip: 1 };
    const rates = simulate({
      rule: STOPPING_EARLY,
      suite,
      tasks: 60,
      gain: 0,
      trials: 5000,
      intervals: 1,
    });
    expect(Math.max(rates.better, rates.worse)).toBeLessThanOrEqual(0.025);
  });

  test("stopping early saves repeats, and costs little power", () => {
    const experiment = { suite: RELEASED, tasks: 108, gain: 0.12, trials: 1000, intervals: 60 };
    const early = simulate({ ...experiment, rule: STOPPING_EARLY });
    const fixed = simulate({ ...experiment, rule: ALL_REPEATS, intervals: 1 });
    expect(early.repeatsUsed).toBeLessThan(0.8);
    expect(early.better).toBeGreaterThan(fixed.better - 0.04);
    expect(early.coverage).toBeGreaterThan(0.9);
  });
});
