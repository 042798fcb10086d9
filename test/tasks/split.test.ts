import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { splitTasks } from "../../src/tasks/split.js";

type Item = { id: string; family: string };

const seeded = { seed: 1, numRuns: 30 };
const weight = fc.integer({ min: 1, max: 20 });
const shares = fc.record({ train: weight, validation: weight, test: weight });
const familySizes = (maxLength: number): fc.Arbitrary<number[]> =>
  fc.array(fc.integer({ min: 1, max: 15 }), { minLength: 3, maxLength, size: "max" });

function families(sizes: number[]): Item[] {
  return sizes.flatMap((size, family) =>
    Array.from({ length: size }, (_, member) => ({
      id: `${family}/${member}`,
      family: `f${family}`,
    })),
  );
}

const singles = (count: number): Item[] => families(Array(count).fill(1));
const sizesOf = (split: Record<string, Item[]>): number[] =>
  Object.values(split).map((part) => part.length);

test.each([
  [3, [1, 1, 1]],
  [10, [4, 2, 4]],
  [427, [171, 85, 171]],
  [20_000, [8000, 4000, 8000]],
])("%d unrelated tasks split as %j", (count, sizes) => {
  expect(sizesOf(splitTasks(singles(count), 1))).toEqual(sizes);
});

test("neighbouring seeds give unrelated splits, and every task reaches every split", () => {
  const splits = Array.from({ length: 30 }, (_, seed) => splitTasks(singles(20), seed));
  expect(new Set(splits.map((split) => JSON.stringify(split))).size).toBe(30);
  for (const part of ["train", "validation", "test"] as const) {
    expect(new Set(splits.flatMap((split) => split[part].map(({ id }) => id))).size).toBe(20);
  }
});

test("splits are complete, disjoint by family, never empty, and independent of order", () => {
  fc.assert(
    fc.property(familySizes(14), fc.integer(), shares, (sizes, seed, weights) => {
      const tasks = families(sizes);
      const split = splitTasks(tasks, seed, weights);
      const parts = Object.values(split);
      expect(
        parts
          .flat()
          .map(({ id }) => id)
          .sort(),
      ).toEqual(tasks.map(({ id }) => id).sort());
      expect(parts.flatMap((part) => [...new Set(part.map(({ family }) => family))])).toHaveLength(
        sizes.length,
      );
      expect(sizesOf(split)).not.toContain(0);
      expect(splitTasks(tasks.toReversed(), seed, weights)).toEqual(split);
    }),
    seeded,
  );
});

test("no other way to place the families comes nearer the shares", () => {
  fc.assert(
    fc.property(familySizes(8), shares, (sizes, weights) => {
      const tasks = families(sizes);
      const unit = tasks.length / (weights.train + weights.validation + weights.test);
      const targets = [weights.train, weights.validation, weights.test];
      const distance = (parts: number[]): number =>
        targets.reduce((sum, target, part) => sum + ((parts[part] ?? 0) - target * unit) ** 2, 0);
      const everyWay = sizes.reduce(
        (ways, size) => ways.flatMap((way) => way.map((held, part) => way.with(part, held + size))),
        [[0, 0, 0]],
      );
      const nearest = Math.min(...everyWay.filter((way) => !way.includes(0)).map(distance));
      expect(distance(sizesOf(splitTasks(tasks, 1, weights)))).toBeCloseTo(nearest, 6);
    }),
    seeded,
  );
});

test("two families cannot be split, and the message says what to do", () => {
  const split = (): unknown => splitTasks(families([30, 30]), 1);
  expect(split).toThrow(InputError);
  expect(split).toThrow(/three families.*f0 and f1.*name the splits yourself/);
});

test.each([0, -1, Number.NaN])("a share of %d is refused", (validation) => {
  expect(() => splitTasks(singles(9), 1, { train: 1, validation, test: 1 })).toThrow(/above zero/);
});
