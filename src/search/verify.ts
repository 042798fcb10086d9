/** The two-pass rule of the `verify` probe. */
import type { Outcome } from "../domain/comparison.js";

export type Finding =
  "fixed" | "passed once, then failed" | "still fails" | "still passes" | "broken" | "no verdict";

/** Any change from the training sweep may be luck, so it is run a second time. */
export function needsSecondRun(passedBefore: boolean, first: Outcome | undefined): boolean {
  return first === (passedBefore ? "fail" : "pass");
}

export function findingOf(passedBefore: boolean, runs: readonly Outcome[]): Finding {
  if (runs.length === 0 || runs.includes("error")) return "no verdict";
  if (passedBefore) return runs.includes("pass") ? "still passes" : "broken";
  if (!runs.includes("pass")) return "still fails";
  return runs.includes("fail") ? "passed once, then failed" : "fixed";
}
