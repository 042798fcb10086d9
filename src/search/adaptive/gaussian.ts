import { normalBelow, truncatedMean } from "./numbers.js";

export type Estimate = { mean: number; variance: number };

/** A normal belief about several quantities, updated by passes and fails that depend on sums of them. */
export class Gaussian {
  private readonly mean: Float64Array;
  /** The lower triangle, row by row. */
  private readonly covariance: Float64Array;
  private readonly gain: Float64Array;

  constructor(private readonly size: number) {
    this.mean = new Float64Array(size);
    this.covariance = new Float64Array(cellOf(size, 0));
    this.gain = new Float64Array(size);
  }

  /** Forgets the quantities from `first` on, and takes new, independent ones in their place. */
  renew(first: number, priors: readonly Estimate[]): void {
    this.covariance.fill(0, cellOf(first, 0));
    for (let row = first; row < first + priors.length; row++) {
      const { mean, variance } = priors[row - first] as Estimate;
      this.mean[row] = mean;
      this.covariance[cellOf(row, row)] = variance;
    }
  }

  /** Adds one unknown amount, with this variance, to each of the quantities at `terms`. */
  share(terms: readonly number[], variance: number): void {
    for (const row of terms) {
      for (const column of terms.filter((term) => term <= row)) {
        (this.covariance[cellOf(row, column)] as number) += variance;
      }
    }
  }

  /** Of the sum of the quantities at `terms`. */
  estimate(terms: readonly number[]): Estimate {
    let mean = 0;
    let variance = 0;
    for (const row of terms) {
      mean += this.mean[row] as number;
      for (const column of terms) variance += this.covariance[cellOf(row, column)] as number;
    }
    return { mean, variance };
  }

  /**
   * Learns whether the sum at `terms`, plus `noise`, came out above zero, and keeps the normal belief
   * with the mean and covariance of the exact one. Returns the log of the chance it had given that.
   */
  observe(terms: readonly number[], noise: Estimate, passed: boolean): number {
    const { size, mean, covariance, gain } = this;
    gain.fill(0);
    let centre = noise.mean;
    for (const term of terms) {
      centre += mean[term] as number;
      for (let row = 0, cell = cellOf(term, 0); row < size; row++) {
        (gain[row] as number) += covariance[cell] as number;
        cell += row < term ? 1 : row + 1;
      }
    }
    let variance = noise.variance;
    for (const term of terms) variance += gain[term] as number;
    const spread = (passed ? 1 : -1) * Math.sqrt(variance);
    const z = centre / spread;
    const surprise = truncatedMean(z);
    // Far out in the tail, the small error in `surprise` would leave a negative variance.
    const shrink = Math.max(0, Math.min(0.99, surprise * (surprise + z))) / variance;
    for (let row = 0; row < size; row++) {
      const pull = gain[row] as number;
      if (pull === 0) continue;
      (mean[row] as number) += (pull * surprise) / spread;
      const factor = pull * shrink;
      for (let column = 0, cell = cellOf(row, 0); column <= row; column++, cell++) {
        (covariance[cell] as number) -= factor * (gain[column] as number);
      }
    }
    return Math.log(Math.max(normalBelow(z), Number.MIN_VALUE));
  }
}

function cellOf(a: number, b: number): number {
  return a >= b ? ((a * (a + 1)) >> 1) + b : ((b * (b + 1)) >> 1) + a;
}
