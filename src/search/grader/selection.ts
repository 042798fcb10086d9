/** Chooses a grader's expression. It is given anchors and unlabelled outputs, and nothing else. */
import {
  alternativesOf,
  anyOf,
  type Decision,
  describeExpression,
  type Expression,
  type GraderRound,
  type Label,
  leavesOf,
  type Rule,
} from "../../domain/grader.js";
import type { GraderSettings, Guards } from "../../domain/grader-settings.js";
import { decide, type Readings } from "./verdict.js";

const MISSED_DEFECT_WEIGHT = 2;
const LARGEST_NEW_EXPRESSION = 3;
const IDLE_ROUNDS = 3;
const SPARE_DETECTORS = 12;

export type Anchor = { label: Label; readings: Readings };
export type Evidence = { anchors: readonly Anchor[]; unlabelled: readonly Readings[] };

type Settings = Pick<GraderSettings, "consensusWeight" | "sizePenalty" | "guards">;
type Rated = Pick<GraderRound, "failsWhen" | "score" | "mistakes"> & { objection?: string };

/** The best expression over the pool that the guards allow. Ties go to the one in use. */
export function selectExpression(
  inUse: Rule,
  pool: readonly string[],
  evidence: Evidence,
  settings: Settings,
): Pick<GraderRound, "failsWhen" | "score" | "mistakes" | "refused"> {
  const trust = new Map([...inUse.always, ...pool].map((name) => [name, trustIn(name, evidence)]));
  const suspicions = evidence.unlabelled.map((readings) => suspicionOf(readings, trust));
  const rated = [inUse.failsWhen, ...expressionsOver(pool, inUse.failsWhen, trust)].map(
    (failsWhen) => rate({ ...inUse, failsWhen }, evidence, suspicions, settings),
  );
  const ranked = rated.toSorted((a, b) => b.score - a.score);
  const { failsWhen, score, mistakes } = (ranked.find(({ objection }) => !objection) ??
    rated[0]) as Rated;
  const best = ranked.find((candidate) => candidate.failsWhen !== undefined);
  const refused =
    best?.failsWhen !== undefined && best.objection
      ? { expression: describeExpression(best.failsWhen), reason: best.objection }
      : undefined;
  return { failsWhen, score, mistakes, refused };
}

function rate(
  rule: Rule,
  { anchors, unlabelled }: Evidence,
  suspicions: readonly number[],
  { consensusWeight, sizePenalty, guards }: Settings,
): Rated {
  const labelled = anchors.map(({ label, readings }) => ({ label, said: decide(rule, readings) }));
  const others = unlabelled.map((readings) => decide(rule, readings));
  const hasOpinion = (wanted: Label): boolean =>
    labelled.some(({ label, said }) => label === wanted && said !== "abstain");
  const usable = hasOpinion("pass") && hasOpinion("fail");

  const weightOf = (some: typeof labelled): number =>
    some.reduce((sum, { label }) => sum + (label === "fail" ? MISSED_DEFECT_WEIGHT : 1), 0);
  // An abstention keeps a wrong output from passing, but names no defect, so it earns nothing.
  const right = labelled.filter(({ label, said }) => said === label);
  // With no opinion there is no agreement to measure, and consensus alone is left. Hence the guard.
  const anchored = usable ? weightOf(right) / weightOf(labelled) : 1;
  // Consensus is on alarms, and an abstention raises none.
  const matches = suspicions.map((chance, at) => (others[at] === "fail" ? chance : 1 - chance));
  const consensus = matches.length === 0 ? 1 : matches.reduce((a, b) => a + b) / matches.length;

  const decisions = [...labelled.map(({ said }) => said), ...others];
  return {
    failsWhen: rule.failsWhen,
    score: anchored * consensus ** consensusWeight - sizePenalty * leavesOf(rule.failsWhen).length,
    mistakes: labelled.length - right.length,
    objection: objectionTo(usable, decisions, guards),
  };
}

function objectionTo(
  usable: boolean,
  decisions: readonly Decision[],
  guards: Guards,
): string | undefined {
  if (guards.anchors && !usable) return "it has no usable opinion on the anchors";
  if (!guards.verdicts) return undefined;
  if (decisions.every((decision) => decision === "abstain")) return "it always abstains";
  if (!decisions.includes("pass")) return "it always fails";
  return decisions.every((decision) => decision === "pass") ? "it always passes" : undefined;
}

/** The share of its alarms on the anchors that were right, with one false alarm added as doubt. */
function trustIn(name: string, { anchors }: Evidence): number {
  const alarms = anchors.filter(({ readings }) => readings[name]?.answer === "drawback");
  return alarms.filter(({ label }) => label === "fail").length / (alarms.length + 1);
}

/**
 * The pool's consensus that an output is wrong. It is no majority vote, since detectors look for
 * different failures, and one's `clean` says nothing against another's `drawback`.
 */
function suspicionOf(readings: Readings, trust: ReadonlyMap<string, number>): number {
  let allMistaken = 1;
  for (const [name, chance] of trust) {
    if (readings[name]?.answer === "drawback") allMistaken *= 1 - chance;
  }
  return 1 - allMistaken;
}

/** Every small expression, and each that is one step from the one in use. */
function expressionsOver(
  pool: readonly string[],
  inUse: Expression | undefined,
  trust: ReadonlyMap<string, number>,
): Expression[] {
  const small = subsets(pool, LARGEST_NEW_EXPRESSION).flatMap((names): Expression[] => {
    const [first, second, third] = names as [string, string?, string?];
    if (!second) return [first];
    const narrower = third
      ? [{ atLeast: 2, of: names }]
      : [{ all: [first, { not: second }] }, { all: [second, { not: first }] }];
    return [{ any: names }, { all: names }, ...narrower];
  });

  const parts = alternativesOf(inUse);
  const lessOne = parts.map((_, index) => parts.toSpliced(index, 1));
  const grown = [parts, ...lessOne].flatMap((kept) =>
    pool.filter((name) => !kept.includes(name)).map((name) => [...kept, name]),
  );
  const near = [...lessOne, ...grown].filter(({ length }) => length > 0).map(anyOf);

  const weights = pool
    .map((name) => [name, Math.round(100 * (trust.get(name) ?? 0)) / 100] as const)
    .filter(([, weight]) => weight > 0);
  return [
    ...small,
    ...near,
    ...(weights.length > 2 ? [{ vote: Object.fromEntries(weights) }] : []),
  ];
}

function subsets(names: readonly string[], largest: number): string[][] {
  if (largest === 0) return [];
  return names.flatMap((name, index) => [
    [name],
    ...subsets(names.slice(index + 1), largest - 1).map((rest) => [name, ...rest]),
  ]);
}

/** Drops the detectors that have gone unused for too long, and the idlest if too many are spare. */
export function retire(
  pool: GraderRound["pool"],
  selected: Expression | undefined,
): Pick<GraderRound, "pool" | "retired"> {
  const used = new Set(leavesOf(selected));
  const aged = Object.entries(pool).map(
    ([name, { detector, idle }]) =>
      [name, { detector, idle: used.has(name) ? 0 : idle + 1 }] as const,
  );
  const retired = aged
    .filter(([name]) => !used.has(name))
    .toSorted(([, a], [, b]) => a.idle - b.idle)
    .filter(([, { idle }], rank) => idle >= IDLE_ROUNDS || rank >= SPARE_DETECTORS)
    .map(([name]) => name);
  return { retired, pool: Object.fromEntries(aged.filter(([name]) => !retired.includes(name))) };
}
