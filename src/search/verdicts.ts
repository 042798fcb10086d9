/** What may be concluded from a comparison, beyond its verdict. */
import type { PartEffect } from "../domain/ablation.js";
import type { Comparison } from "../domain/comparison.js";
import { MIN_CLUSTERS } from "./sign-flip.js";

/** An interval within this far of zero, on both sides, is taken to show no effect. */
const NEGLIGIBLE = 0.05;

export type FailIf = "worse" | "not-better";

/** No comparison is `better` by the word of a grader that has collapsed. */
export function unlessCollapsed(comparison: Comparison, collapsed: string | undefined): Comparison {
  if (!collapsed || comparison.verdict === "worse") return comparison;
  return { ...comparison, verdict: "undecided", caveat: `the grader has collapsed: ${collapsed}` };
}

/** Of a part, from the comparison of the harness without it and the whole. */
export function effectOf(
  { verdict, interval, caveat }: Comparison,
  neverActed: boolean,
): PartEffect["effect"] {
  if (verdict !== "undecided") return verdict === "better" ? "helps" : "hurts";
  const isNegligible = !caveat && interval.every((end) => Math.abs(end) <= NEGLIGIBLE);
  return neverActed || isNegligible ? "does nothing" : "undecided";
}

/** Why a gate does not pass, if it does not. It passes only where harm would have been seen. */
export function gateFailure(
  failIf: FailIf,
  comparison: Comparison | undefined,
  collapsed?: string,
): string | undefined {
  if (!comparison) return "the run has no result";
  const { verdict, errorsMayHideHarm, families } = comparison;
  if (verdict === "better") return undefined;
  if (verdict === "worse" || failIf === "not-better") return `the verdict is ${verdict}`;
  if (errorsMayHideHarm) return "the verdict is worse with the errors scored against the candidate";
  if (families < MIN_CLUSTERS) return "too few tasks have a verdict under both harnesses";
  return collapsed ? "the grader has collapsed" : undefined;
}
