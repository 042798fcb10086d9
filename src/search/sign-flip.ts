import { type Random, seededRandom } from "./random.js";

/**
 * One side of a sign-flip test, which asks whether the clusters' mean is above zero. Flipping a
 * subset of the clusters fails to lower the total exactly when that subset's mean is at most zero.
 * So the p-value is the share of such subsets, and the confidence bound is a quantile of the
 * subsets' means. For the other side, negate the sums.
 */

/** `sum` is a whole number, so that ties are exact. `size` is how many values it adds up. */
export type Cluster = { sum: number; size: number };

export const TWO_SIDED_LEVEL = 0.05;
const TAIL = TWO_SIDED_LEVEL / 2;
export const MIN_CLUSTERS = clustersNeeded(1);

const MAX_ENUMERATED_CLUSTERS = 14;
const SAMPLED_SUBSETS = 2 ** MAX_ENUMERATED_CLUSTERS;
const SAMPLING_SEED = 1;
const MAX_EXACT_STEPS = 1e8;
const MAX_EXACT_CELLS = 1e6;

/** With fewer, even clusters that all agree could be chance. */
export function clustersNeeded(levelShare: number): number {
  return Math.ceil(-Math.log2(TAIL * levelShare));
}

/**
 * The two-sided p-value if the total is positive, else 1. For a test that may spend only a share of
 * the level, it is divided by that share, so that the same threshold serves.
 */
export function pValueOfGain(sums: readonly number[], levelShare = 1): number {
  let gains = 0;
  let losses = 0;
  const differing = sums.filter((sum) => sum !== 0);
  for (const sum of differing) {
    if (sum > 0) gains += sum;
    else losses -= sum;
  }
  if (gains <= losses) return 1;
  const affordable = losses <= MAX_EXACT_CELLS && losses * differing.length <= MAX_EXACT_STEPS;
  const tail = affordable ? exactTail(differing, losses) : countedTail(differing);
  return 2 * tail < levelShare ? (2 * tail) / levelShare : 1;
}

export function isSignificant(pValue: number): boolean {
  return pValue <= TWO_SIDED_LEVEL;
}

/**
 * The lowest mean that the test does not reject, or -Infinity. It is positive exactly when `pValue`
 * is significant: where sampled subsets disagree with an exact p-value, the p-value is right.
 */
export function lowerBound(clusters: readonly Cluster[], pValue: number, levelShare = 1): number {
  const means = subsetMeans(clusters).sort();
  const bound = means[Math.floor(TAIL * levelShare * means.length)] ?? -Infinity;
  if (!isSignificant(pValue)) return Math.min(bound, 0);
  return bound > 0 ? bound : (means.find((mean) => mean > 0) ?? Number.MIN_VALUE);
}

/** The chance that, with random signs, the negative ones add up to no more than `losses`. */
function exactTail(sums: readonly number[], losses: number): number {
  const chances = new Float64Array(losses + 1);
  chances[0] = 1;
  // In a fixed order, so that rounding cannot depend on the order of the input.
  for (const step of new Float64Array(sums).map(Math.abs).sort()) {
    for (let total = losses; total >= 0; total--) {
      const flipped = total >= step ? (chances[total - step] as number) : 0;
      chances[total] = ((chances[total] as number) + flipped) / 2;
    }
  }
  return chances.reduce((total, chance) => total + chance);
}

function countedTail(sums: readonly number[]): number {
  const means = subsetMeans(sums.map((sum) => ({ sum, size: 1 })));
  return means.filter((mean) => mean <= 0).length / means.length;
}

/** The empty subset comes first. It stands for the data as observed, and counts against any mean. */
function subsetMeans(clusters: readonly Cluster[]): Float64Array {
  return clusters.length <= MAX_ENUMERATED_CLUSTERS ? everyMean(clusters) : sampledMeans(clusters);
}

function everyMean(clusters: readonly Cluster[]): Float64Array {
  let subsets: Cluster[] = [{ sum: 0, size: 0 }];
  for (const { sum, size } of clusters) {
    subsets = subsets.concat(subsets.map((to) => ({ sum: to.sum + sum, size: to.size + size })));
  }
  return new Float64Array(subsets.map(({ sum, size }) => meanOf(sum, size)));
}

function sampledMeans(clusters: readonly Cluster[]): Float64Array {
  const kinds = tally(clusters);
  const random = seededRandom(SAMPLING_SEED);
  const means = new Float64Array(SAMPLED_SUBSETS).fill(-Infinity);
  for (let draw = 1; draw < SAMPLED_SUBSETS; draw++) {
    let sum = 0;
    let size = 0;
    for (const kind of kinds) {
      const taken = headsIn(kind.count, random);
      sum += taken * kind.sum;
      size += taken * kind.size;
    }
    means[draw] = meanOf(sum, size);
  }
  return means;
}

function meanOf(sum: number, size: number): number {
  return size === 0 ? -Infinity : sum / size;
}

/** Equal clusters are drawn together, in an order that does not depend on the input's. */
function tally(clusters: readonly Cluster[]): (Cluster & { count: number })[] {
  const kinds: (Cluster & { count: number })[] = [];
  for (const { sum, size } of clusters.toSorted((a, b) => a.size - b.size || a.sum - b.sum)) {
    const last = kinds.at(-1);
    if (last?.sum === sum && last.size === size) last.count++;
    else kinds.push({ sum, size, count: 1 });
  }
  return kinds;
}

/** Tosses 32 coins with each random number. */
function headsIn(tosses: number, random: Random): number {
  let heads = 0;
  for (let left = tosses; left > 0; left -= 32) {
    heads += countOnes(random.next() >>> Math.max(0, 32 - left));
  }
  return heads;
}

function countOnes(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
