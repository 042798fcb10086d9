import jStat from "jstat";
import { TWO_SIDED_LEVEL } from "./sign-flip.js";

export type Estimate = { mean: number; interval: [number, number] | null };

/**
 * The mean of one figure from each of several runs, with Student's 95% interval. Runs, not tasks,
 * are the samples, since what an evolution finds varies from seed to seed. One run has no interval.
 */
export function acrossRuns(values: readonly number[]): Estimate {
  const mean = jStat.mean(values);
  if (values.length < 2) return { mean, interval: null };
  const quantile = jStat.studentt.inv(1 - TWO_SIDED_LEVEL / 2, values.length - 1);
  const margin = (quantile * jStat.stdev(values, true)) / Math.sqrt(values.length);
  return { mean, interval: [mean - margin, mean + margin] };
}
