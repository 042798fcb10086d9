import { InputError } from "../domain/errors.js";

/** Well-formed input that cannot be used. It rejects one task, and the others still load. */
export class UnsupportedError extends InputError {}

export function refuseFeatures(features: readonly string[]): void {
  if (features.length === 0) return;
  throw new UnsupportedError(`it needs ${features.join(" and ")}, which Pawl does not support`);
}
