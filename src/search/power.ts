import { MIN_CLUSTERS } from "./sign-flip.js";

/** Two runs of one harness disagree on this share of tasks: the variance of a task's difference. */
const NOISE = 0.16;
/** A gain is uneven, which adds this much variance for each unit of it: per family, and per task. */
const UNEVENNESS = { family: 0.625, task: 0.24 };
/** The normal quantiles of the last look's level and of 80% power, added. */
const STANDARD_ERRORS_NEEDED = 2.05 + 0.84;

export type TestSize = { tasks: number; families: number; repeats: number };

/**
 * The true difference, as a fraction, that the final test finds four times in five, or undefined if
 * it can give no verdict. The gain is taken to come from whole families becoming always solved, in
 * a suite like the real ones in docs/statistics.md. A gain that is spread evenly is easier to find.
 */
export function detectableEffect({ tasks, families, repeats }: TestSize): number | undefined {
  if (Math.min(tasks, families) < MIN_CLUSTERS || repeats < 1) return undefined;
  const familySize = tasks / families;
  const noise = NOISE / repeats / familySize;
  const unevenness = UNEVENNESS.family + UNEVENNESS.task / familySize;
  // A sign-flip test learns the variance from the same families, which costs it the first few.
  const weight = (families - MIN_CLUSTERS + 1) / STANDARD_ERRORS_NEEDED ** 2;
  // The positive root of: weight × effect² = (1 − effect) × (noise + unevenness × effect).
  const square = weight + unevenness;
  const linear = unevenness - noise;
  return (linear + Math.sqrt(linear ** 2 + 4 * square * noise)) / (2 * square);
}
