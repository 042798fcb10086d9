import jStat from "jstat";
import type { Agreement, Decision, JudgedItem, Label, Measured } from "../../domain/grader.js";
import { compareOutcomes } from "../compare.js";
import { TWO_SIDED_LEVEL } from "../sign-flip.js";

/** A grader that gives one answer to this share of both kinds of item has collapsed. */
const COLLAPSED_SHARE = 0.95;

export type Judged = Pick<JudgedItem, "family" | "label"> & { verdict: { decision: Decision } };

function agrees(label: Label, decision: Decision): boolean {
  return (label === "pass") === (decision === "pass");
}

export function isMistake({ label, verdict }: Judged): boolean {
  return !agrees(label, verdict.decision);
}

export function agreementOf(items: readonly Judged[]): Agreement {
  const count = (matches: (item: Judged) => boolean): number => items.filter(matches).length;
  const share = (part: number): number => part / Math.max(1, items.length);
  const families = new Map<string, Tally>();
  for (const item of items) {
    const { hits, size } = families.get(item.family) ?? { hits: 0, size: 0 };
    families.set(item.family, { hits: hits + Number(!isMistake(item)), size: size + 1 });
  }
  return {
    agreement: share(count((item) => !isMistake(item))),
    interval: clusteredInterval([...families.values()]),
    passRate: share(count(({ verdict }) => verdict.decision === "pass")),
    items: items.length,
    families: families.size,
    wrong: count(({ label }) => label === "fail"),
    missed: count((item) => item.label === "fail" && isMistake(item)),
    falseAlarms: count((item) => item.label === "pass" && isMistake(item)),
    abstained: count(({ verdict }) => verdict.decision === "abstain"),
  };
}

type Tally = { hits: number; size: number };

/**
 * Wilson's interval at the effective sample size: as many independent items as would give the
 * variance that is seen between the clusters. With no miss or no hit, a cluster counts as one item.
 */
export function clusteredInterval(clusters: readonly Tally[]): [number, number] {
  if (clusters.length < 2) return [0, 1];
  const sum = (of: (cluster: Tally) => number): number =>
    clusters.reduce((total, cluster) => total + of(cluster), 0);
  const items = sum(({ size }) => size);
  const share = sum(({ hits }) => hits) / items;
  const spread = share * (1 - share);
  const squares = sum(({ hits, size }) => (hits - share * size) ** 2);
  const variance = (squares * clusters.length) / (clusters.length - 1) / items ** 2;
  const effective = spread === 0 ? clusters.length : Math.min(items, spread / variance);

  const t = jStat.studentt.inv(1 - TWO_SIDED_LEVEL / 2, clusters.length - 1);
  const pull = t ** 2 / effective;
  const half = Math.sqrt(pull * spread + pull ** 2 / 4);
  const end = (sign: number): number => (share + pull / 2 + sign * half) / (1 + pull);
  return [share === 0 ? 0 : end(-1), share === 1 ? 1 : end(1)];
}

/** `start` holds the first version's verdicts on the same items, in the same order. */
export function measure(items: readonly Judged[], start?: readonly Judged[]): Measured {
  if (!start) return agreementOf(items);
  const outcome = (item: Judged): ["pass" | "fail"] => [isMistake(item) ? "fail" : "pass"];
  const { difference, interval, verdict } = compareOutcomes(
    items.map((item, index) => ({
      task: String(index),
      family: item.family,
      baseline: outcome(start[index] as Judged),
      candidate: outcome(item),
    })),
  );
  const gain = { difference, interval, verdict };
  return { ...agreementOf(items), start: agreementOf(start), gain };
}

/** Says how a grader has collapsed, if it has. */
export function findCollapse(measured: Agreement): string | undefined {
  const { items, wrong, missed, falseAlarms, abstained } = measured;
  const good = items - wrong;
  if (items > 0 && abstained >= COLLAPSED_SHARE * items)
    return `it abstains on ${abstained} of ${items} outputs`;
  if (wrong > 0 && missed >= COLLAPSED_SHARE * wrong)
    return `it passes ${missed} of ${wrong} wrong outputs`;
  if (good > 0 && falseAlarms >= COLLAPSED_SHARE * good)
    return `it fails ${falseAlarms} of ${good} good outputs`;
  return undefined;
}
