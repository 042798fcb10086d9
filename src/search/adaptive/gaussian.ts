import { at, normalBelow, truncatedMean } from "./numbers.js";

export type Estimate = { mean: number; variance: number };

/** A normal belief about several quantities, updated by passes and fails that depend on their sums. */
export class Gaussian {
  readonly mean: Float64Array;
  /** Row by row. */
  readonly covariance: Float64Array;
  private readonly gain: Float64Array;

  constructor(readonly size: number) {
    this.mean = new Float64Array(size);
    this.covariance = new Float64Array(size * size);
    this.gain = new Float64Array(size);
  }

  /** Of the sum of the quantities at `terms`. */
  estimate(terms: readonly number[]): Estimate {
    let mean = 0;
    let variance = 0;
    for (const row of terms) {
      mean += this.mean[row] as number;
      for (const column of terms) variance += this.covariance[row * this.size + column] as number;
    }
    return { mean, variance };
  }

  /**
   * Learns whether the sum at `terms`, plus `noise`, came out above zero, and keeps the normal belief
   * with the same mean and covariance as the exact one. Returns the log of the chance that it gave.
   */
  observe(terms: readonly number[], noise: Estimate, passed: boolean): number {
    const { size, mean, covariance, gain } = this;
    gain.fill(0);
    let centre = noise.mean;
    for (const row of terms) {
      centre += mean[row] as number;
      for (let column = 0; column < size; column++) {
        gain[column] = (gain[column] as number) + (covariance[row * size + column] as number);
      }
    }
    let variance = noise.variance;
    for (const row of terms) variance += at(gain, row);
    const spread = (passed ? 1 : -1) * Math.sqrt(variance);
    const z = centre / spread;
    const surprise = truncatedMean(z);
    const shrink = Math.min(0.99, surprise * (surprise + z)) / variance;
    for (let row = 0; row < size; row++) {
      const pull = gain[row] as number;
      if (pull === 0) continue;
      mean[row] = (mean[row] as number) + (pull * surprise) / spread;
      const factor = pull * shrink;
      for (let column = 0, cell = row * size; column < size; column++, cell++) {
        covariance[cell] = (covariance[cell] as number) - factor * (gain[column] as number);
      }
    }
    return Math.log(Math.max(normalBelow(z), Number.MIN_VALUE));
  }

  /** Forgets the quantities from `first` on, and takes new, independent ones in their place. */
  renew(first: number, priors: readonly Estimate[]): void {
    const { size, mean, covariance } = this;
    covariance.fill(0, first * size);
    for (let row = 0; row < first; row++) covariance.fill(0, row * size + first, (row + 1) * size);
    for (const [index, prior] of priors.entries()) {
      mean[first + index] = prior.mean;
      covariance[(first + index) * (size + 1)] = prior.variance;
    }
  }
}
