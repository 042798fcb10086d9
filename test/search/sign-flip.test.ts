import fc from "fast-check";
import { expect, test } from "vitest";
import { type Cluster, lowerBound, pValueOfGain } from "../../src/search/sign-flip.js";

const seeded = { seed: 1, numRuns: 200 };
const total = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

/** The share of sign patterns whose total is at least as far from zero as the observed one. */
function enumerated(values: number[]): number {
  const totals = values.reduce(
    (sums, value) => sums.flatMap((sum) => [sum + value, sum - value]),
    [0],
  );
  return totals.filter((sum) => Math.abs(sum) >= Math.abs(total(values))).length / totals.length;
}

test.each([1, 1e9])("the p-value equals enumeration, with sums in units of %d", (unit) => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -3, max: 6 }), { maxLength: 12, size: "max" }),
      (values) => {
        const sums = values.map((value) => value * unit);
        expect(pValueOfGain(sums)).toBe(total(sums) > 0 ? enumerated(sums) : 1);
      },
    ),
    seeded,
  );
});

test("sampling comes close to the exact p-value", () => {
  const sums = Array.from(
    { length: 200 },
    (_, index) => (index % 7 < 4 ? 1 : -1) * (1 + (index % 3)),
  );
  const exact = pValueOfGain(sums);
  expect(exact).toBeGreaterThan(0.01);
  expect(exact).toBeLessThan(0.1);
  expect(pValueOfGain(sums.map((sum) => sum * 1e9))).toBeCloseTo(exact, 2);
});

test("the bound is the lowest mean that enumeration does not reject", () => {
  const cluster = fc.record({
    sum: fc.integer({ min: -3, max: 6 }),
    size: fc.integer({ min: 1, max: 4 }),
  });
  const thousandths = 1000 * 720_720;
  const pValueAt = (clusters: Cluster[], mean: number): number =>
    enumerated(
      clusters.map(({ sum, size }) => sum * thousandths - Math.round(mean * thousandths) * size),
    );
  fc.assert(
    fc.property(fc.array(cluster, { minLength: 6, maxLength: 10 }), (clusters) => {
      const sums = clusters.map(({ sum }) => sum);
      const bound = lowerBound(clusters, pValueOfGain(sums));
      const mean = total(sums) / total(clusters.map(({ size }) => size));
      expect(pValueAt(clusters, bound - 1e-6)).toBeLessThanOrEqual(0.05);
      expect(pValueAt(clusters, Math.min(bound + 1e-6, mean))).toBeGreaterThan(
        bound < mean ? 0.05 : 0,
      );
    }),
    seeded,
  );
});

test("five clusters give no bound", () => {
  const clusters = Array.from({ length: 5 }, () => ({ sum: 3, size: 1 }));
  expect(lowerBound(clusters, pValueOfGain([3, 3, 3, 3, 3]))).toBe(-Infinity);
});

test("a sampled bound takes the side of the exact p-value, however near it is to 5%", () => {
  const nearMisses: number[] = [];
  for (let losses = 5; losses < 60; losses++) {
    const nearestGains = Math.round(losses + 2.8 * Math.sqrt(losses) + 3);
    const sums = [...Array(losses).fill(-1), ...Array(nearestGains).fill(1)];
    const pValue = pValueOfGain(sums);
    const clusters = sums.map((sum) => ({ sum, size: 1 }));
    expect(lowerBound(clusters, pValue) > 0).toBe(pValue <= 0.05);
    if (Math.abs(pValue - 0.05) < 0.002) nearMisses.push(pValue);
  }
  expect(nearMisses.length).toBeGreaterThan(5);
});
