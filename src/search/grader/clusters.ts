/** Groups a grader's mistakes on the anchors, and tests the detectors that are written for them. */
import {
  type Answer,
  expressionOf,
  type LabelledItem,
  leavesOf,
  type Rule,
} from "../../domain/grader.js";
import type { Anchor } from "./selection.js";
import { decide } from "./verdict.js";

const CLUSTERS_PER_ROUND = 3;
const ALIKE = 0.5;
const TOLERATED_FALSE_ALARMS = 0.1;

type Example = Anchor & Pick<LabelledItem, "output" | "reason">;

/** Numbers are positions among the anchors. */
export type Cluster = {
  /** What a new detector should fire on. */
  targets: number[];
  /** Good anchors that `blamed` failed. Empty if the mistake was to pass the targets. */
  spared: number[];
  blamed: string[];
};

/** The largest first. Later rounds start further down the list, so that each gets its turn. */
export function clusterMistakes(rule: Rule, anchors: readonly Example[], round: number): Cluster[] {
  const mistaken = [...anchors.entries()].filter(
    ([, { label, readings }]) => decide(rule, readings) !== label,
  );
  const blameFor = ({ readings }: Example): string[] => {
    const cause = decide(rule, readings) === "abstain" ? "abstain" : "drawback";
    return leavesOf(expressionOf(rule)).filter((name) => readings[name]?.answer === cause);
  };
  const belongTogether = (a: Example, b: Example): boolean => {
    if (a.label !== b.label) return false;
    if (a.label === "pass") return String(blameFor(a)) === String(blameFor(b));
    return a.reason && b.reason ? areAlike(a.reason, b.reason) : areAlike(a.output, b.output);
  };

  const groups: { first: Example; members: number[] }[] = [];
  for (const [index, anchor] of mistaken) {
    const group = groups.find(({ first }) => belongTogether(first, anchor));
    if (group) group.members.push(index);
    else groups.push({ first: anchor, members: [index] });
  }
  const clusters = groups
    .toSorted((a, b) => b.members.length - a.members.length)
    .map(({ first, members }): Cluster => {
      if (first.label === "fail") return { targets: members, spared: [], blamed: [] };
      const blamed = blameFor(first);
      const targets = anchors.flatMap((anchor, index) =>
        anchor.label === "fail" && blameFor(anchor).some((name) => blamed.includes(name))
          ? index
          : [],
      );
      return { targets, spared: members, blamed };
    })
    .filter(({ targets }) => targets.length > 0);
  const first = ((round - 1) * CLUSTERS_PER_ROUND) % Math.max(1, clusters.length);
  return [...clusters.slice(first), ...clusters.slice(0, first)];
}

/** Those of a round's clusters for which a detector is asked. */
export function clustersAsked(clusters: readonly Cluster[]): number {
  return Math.min(clusters.length, CLUSTERS_PER_ROUND);
}

/** By the share of words that both use. */
function areAlike(a: string, b: string): boolean {
  const wordsOf = (text: string): Set<string> =>
    new Set(text.toLowerCase().match(/[\p{L}_]+/gu) ?? []);
  const [ours, theirs] = [wordsOf(a), wordsOf(b)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return shared >= ALIKE * (ours.size + theirs.size - shared);
}

/** A new detector must fire on half of some cluster, and spare the good anchors. */
export function objectionToDetector(
  answers: readonly Answer[],
  anchors: readonly Pick<Anchor, "label">[],
  clusters: readonly Cluster[],
): string | undefined {
  const alarms = (among: readonly number[]): number =>
    among.filter((index) => answers[index] === "drawback").length;
  const good = anchors.flatMap(({ label }, index) => (label === "pass" ? index : []));
  if (alarms(good) > TOLERATED_FALSE_ALARMS * good.length) {
    return `it fails ${alarms(good)} of the ${good.length} good anchors`;
  }
  const helps = clusters.some(({ targets }) => 2 * alarms(targets) >= targets.length);
  return helps ? undefined : "it fires on under half of each cluster of mistakes";
}
