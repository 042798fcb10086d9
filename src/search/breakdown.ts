import type { Comparison, PairedOutcomes } from "../domain/comparison.js";
import { compareOutcomes } from "./compare.js";

/** `label` is null for the tasks that have none. */
export type Group = { label: string | null; comparison: Comparison };

/**
 * Compares two harnesses within each group of tasks, such as a language or a repository. The
 * largest group comes first, and the unlabelled tasks last. The groups share one 5% chance of a
 * false verdict, since some group among many would otherwise look better by luck.
 */
export function breakDown(
  pairs: readonly PairedOutcomes[],
  labelOf: (task: string) => string | undefined,
): Group[] {
  const groups = new Map<string | null, PairedOutcomes[]>();
  for (const pair of pairs) {
    const label = labelOf(pair.task) ?? null;
    const members = groups.get(label) ?? [];
    members.push(pair);
    groups.set(label, members);
  }
  return [...groups]
    .sort(([a, ofA], [b, ofB]) => {
      if (a === null || b === null) return a === null ? 1 : -1;
      return ofB.length - ofA.length || (a < b ? -1 : 1);
    })
    .map(([label, members]) => ({ label, comparison: compareOutcomes(members, 1 / groups.size) }));
}
