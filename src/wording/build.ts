import type { Iteration } from "../client/index.js";
import { plural } from "./format.js";

export function goalsOf({ plan }: Iteration): string {
  return plan.priorities.map(({ goal }) => goal).join("; ");
}

export function describeChange({ outcome, changedFiles }: Iteration): string {
  return outcome === "error" ? "its episode broke" : plural(changedFiles.length, "file");
}

export function describeBranchProblem(iterations: readonly Iteration[]): string | undefined {
  const { branchProblem, commit } = iterations.at(-1) ?? {};
  return branchProblem && `The branch was not moved: ${branchProblem}. The work is at ${commit}.`;
}
