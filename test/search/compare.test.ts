import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  comparisonSchema,
  type Outcome,
  type PairedOutcomes,
} from "../../src/domain/comparison.js";
import { compareOutcomes } from "../../src/search/compare.js";

const OUTCOMES: Record<string, Outcome> = { 1: "pass", 0: "fail", E: "error" };

/** Each group is a number of tasks, then their repeats under the baseline and the candidate. */
function suite(
  ...groups: [count: number, baseline: string, candidate: string][]
): PairedOutcomes[] {
  const read = (repeats: string): Outcome[] =>
    [...repeats].map((sign) => OUTCOMES[sign] as Outcome);
  return groups
    .flatMap(([count, baseline, candidate]) => Array(count).fill([baseline, candidate]))
    .map(([baseline, candidate], index) => ({
      task: `t${index}`,
      family: `f${index}`,
      baseline: read(baseline),
      candidate: read(candidate),
    }));
}

describe("examples", () => {
  test("six fixed tasks are the least that can be better", () => {
    expect(compareOutcomes(suite([6, "000", "111"]))).toMatchObject({
      verdict: "better",
      pValue: 2 / 64,
    });
    expect(compareOutcomes(suite([5, "000", "111"]))).toMatchObject({
      verdict: "undecided",
      difference: 1,
      interval: [-1, 1],
      caveat: expect.stringContaining("at least 6 families"),
    });
  });

  test("a family counts once in the test, and by its tasks in the score", () => {
    const pairs = suite([30, "0", "1"], [10, "0", "0"]);
    const comparison = compareOutcomes(
      pairs.map((pair, index) => (index < 30 ? { ...pair, family: "one" } : pair)),
    );
    expect(comparison).toMatchObject({
      verdict: "undecided",
      difference: 0.75,
      tasks: 40,
      families: 11,
    });
  });

  test("tasks are listed as fixed, broken or unstable", () => {
    const pairs = suite(
      [1, "00", "11"],
      [1, "11", "0E"],
      [1, "10", "11"],
      [1, "11", "11"],
      [1, "EE", "11"],
    );
    expect(compareOutcomes(pairs)).toMatchObject({
      fixed: ["t0"],
      broken: ["t1"],
      unstable: ["t2"],
    });
  });

  test("thirds that cancel are exactly zero", () => {
    const comparison = compareOutcomes(suite([30, "100", "110"], [10, "111", "000"]));
    expect(comparison).toMatchObject({ difference: 0, pValue: 1 });
    expect(comparison.baseline).toBe(comparison.candidate);
  });

  test("identical outcomes do not claim certainty", () => {
    const [low, high] = compareOutcomes(suite([10, "111", "111"], [10, "000", "000"])).interval;
    expect(low).toBeCloseTo(-0.168, 3);
    expect(high).toBeCloseTo(0.168, 3);
    expect(compareOutcomes(suite([6, "0", "1"])).interval[0]).toBeCloseTo(0.541, 3);
  });

  test("an error is not scored as a fail", () => {
    expect(compareOutcomes(suite([1, "111", "1EE"], [1, "000", "EEE"]))).toMatchObject({
      baseline: 1,
      candidate: 1,
      errors: 5,
      tasks: 1,
    });
  });

  test("a verdict survives errors only if it holds with them scored against it", () => {
    expect(compareOutcomes(suite([20, "0", "1"], [2, "1", "E"])).verdict).toBe("better");
    const comparison = compareOutcomes(suite([7, "0", "1"], [2, "1", "E"]));
    expect(comparison).toMatchObject({
      verdict: "undecided",
      difference: 1,
      caveat: "the candidate looks better, but not with 2 errors scored against that verdict",
    });
    expect(comparison.interval[0]).toBeLessThanOrEqual(0);
  });

  test.each([[suite()], [suite([8, "EE", "EE"])], [suite([8, "1", ""])]])(
    "with nothing to score, nothing is claimed",
    (pairs) => {
      expect(comparisonSchema.parse(compareOutcomes(pairs))).toMatchObject({
        difference: 0,
        interval: [-1, 1],
        verdict: "undecided",
        pValue: 1,
        caveat: "no task has a verdict under both harnesses",
      });
    },
  );

  test("unequal repeats with no small common multiple are still compared", () => {
    const groups = Array.from({ length: 60 }, (_, fails): [number, string, string] => [
      1,
      `1${"0".repeat(fails)}`,
      "1",
    ]);
    const comparison = compareOutcomes(suite(...groups));
    expect(comparison.verdict).toBe("better");
    expect(comparison.baseline).toBeCloseTo(4.67987 / 60, 6);
  });

  test("the largest suite gets the interval that a normal approximation gives", () => {
    const comparison = compareOutcomes(suite([10_300, "0", "1"], [9700, "1", "0"]));
    const margin = 1.96 / Math.sqrt(20_000);
    expect(comparison.verdict).toBe("better");
    expect(comparison.interval[0]).toBeCloseTo(0.03 - margin, 3);
    expect(comparison.interval[1]).toBeCloseTo(0.03 + margin, 3);
  });
});

describe("properties", () => {
  const seeded = { seed: 1, numRuns: 100 };
  const repeats = (pass: number, fail: number): fc.Arbitrary<Outcome[]> =>
    fc.array(
      fc.oneof(
        { arbitrary: fc.constant("pass" as const), weight: pass },
        { arbitrary: fc.constant("fail" as const), weight: fail },
        { arbitrary: fc.constant("error" as const), weight: 1 },
      ),
      { minLength: 1, maxLength: 4 },
    );
  const suites = fc
    .record({ lean: fc.integer({ min: 1, max: 19 }), families: fc.integer({ min: 3, max: 40 }) })
    .chain(({ lean, families }) =>
      fc.array(
        fc.record({
          family: fc.nat(families).map(String),
          baseline: repeats(20 - lean, lean),
          candidate: repeats(lean, 20 - lean),
        }),
        { maxLength: 40, size: "max" },
      ),
    )
    .map((pairs) => pairs.map((pair, index) => ({ ...pair, task: `t${index}` })));

  test("the interval holds the difference, and agrees with the verdict and the p-value", () => {
    const verdicts = new Set<string>();
    fc.assert(
      fc.property(suites, (pairs) => {
        const { interval, difference, verdict, pValue } = comparisonSchema.parse(
          compareOutcomes(pairs),
        );
        const [low, high] = interval;
        expect([-1, low, difference, high, 1].sort((a, b) => a - b)).toEqual([
          -1,
          low,
          difference,
          high,
          1,
        ]);
        expect(low).toBeLessThan(high);
        expect([low > 0, high < 0]).toEqual([verdict === "better", verdict === "worse"]);
        expect(pValue <= 0.05).toBe(verdict !== "undecided");
        verdicts.add(verdict);
      }),
      { ...seeded, numRuns: 300 },
    );
    expect(verdicts.size).toBe(3);
  });

  test("swapping the harnesses mirrors the result", () => {
    fc.assert(
      fc.property(suites, (pairs) => {
        const forward = compareOutcomes(pairs);
        const swapped = pairs.map((pair) => ({
          ...pair,
          baseline: pair.candidate,
          candidate: pair.baseline,
        }));
        expect(compareOutcomes(swapped)).toMatchObject({
          difference: 0 - forward.difference,
          interval: [0 - forward.interval[1], 0 - forward.interval[0]],
          pValue: forward.pValue,
          verdict: { better: "worse", worse: "better", undecided: "undecided" }[forward.verdict],
          fixed: forward.broken,
        });
      }),
      seeded,
    );
  });

  test("the order of the tasks changes nothing", () => {
    fc.assert(
      fc.property(suites, (pairs) => {
        expect(compareOutcomes(pairs.toReversed())).toEqual(compareOutcomes(pairs));
      }),
      seeded,
    );
  });

  test("a verdict holds whatever the errors would have been", () => {
    fc.assert(
      fc.property(suites, fc.infiniteStream(fc.boolean()), (pairs, coins) => {
        const { verdict } = compareOutcomes(pairs);
        fc.pre(verdict !== "undecided");
        const settle = (outcomes: Outcome[]): Outcome[] =>
          outcomes.map((outcome) =>
            outcome !== "error" ? outcome : coins.next().value ? "pass" : "fail",
          );
        const settled = pairs.map((pair) => ({
          ...pair,
          baseline: settle(pair.baseline),
          candidate: settle(pair.candidate),
        }));
        expect(compareOutcomes(settled).verdict).toBe(verdict);
      }),
      seeded,
    );
  });
});
