import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import type { Random } from "../random.js";

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** For an index that is known to be in range. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  return items[index] as T;
}

/** The first of those with the highest score. There must be at least one item. */
export function best<T>(items: readonly T[], score: (item: T) => number): T {
  let leader = at(items, 0);
  let highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value > highest) [leader, highest] = [item, value];
  }
  return leader;
}

export function normalDraw(random: Random): number {
  const radius = Math.sqrt(-2 * Math.log(1 - uniformFloat64(random)));
  return radius * Math.cos(2 * Math.PI * uniformFloat64(random));
}

function normalDensity(z: number): number {
  return Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
}

/** The upper tail over the density, to 0.3% however far out (Börjesson and Sundberg's form). */
function millsRatio(z: number): number {
  return 1 / (0.661 * z + 0.339 * Math.sqrt(z * z + 5.51));
}

export function normalBelow(z: number): number {
  const tail = normalDensity(z) * millsRatio(Math.abs(z));
  return z < 0 ? tail : 1 - tail;
}

/** The mean of a standard normal variable that is known to exceed `-z`. */
export function truncatedMean(z: number): number {
  return z < 0 ? 1 / millsRatio(-z) : normalDensity(z) / normalBelow(z);
}
