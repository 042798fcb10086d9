import type { Outcome } from "../domain/comparison.js";

/**
 * The share of tasks that at least one of `k` attempts passes. `k` is the number of verdicts that
 * the median task has. An error is no attempt, and a task left with fewer than `k` is not scored.
 */
export function passAtK(outcomesByTask: readonly (readonly Outcome[])[]): {
  k: number;
  score: number;
} {
  const judged = outcomesByTask
    .map((outcomes) => outcomes.filter((outcome) => outcome !== "error"))
    .filter((verdicts) => verdicts.length > 0)
    .sort((a, b) => a.length - b.length);
  const k = judged[Math.floor(judged.length / 2)]?.length ?? 0;
  const scored = judged.filter((verdicts) => verdicts.length >= k);
  const solved = scored.reduce((sum, verdicts) => sum + 1 - chanceThatAllFail(verdicts, k), 0);
  return { k, score: solved / Math.max(1, scored.length) };
}

/** Of `k` verdicts drawn without replacement. */
function chanceThatAllFail(verdicts: readonly Outcome[], k: number): number {
  const fails = verdicts.filter((outcome) => outcome === "fail").length;
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) {
    chance *= Math.max(0, fails - drawn) / (verdicts.length - drawn);
  }
  return chance;
}
