import type { Comparison, Outcome, PairedOutcomes } from "../domain/comparison.js";
import {
  type Cluster,
  isSignificant,
  lowerBound,
  MIN_CLUSTERS,
  pValueOfGain,
  TWO_SIDED_LEVEL,
} from "./sign-flip.js";

/** Keeps the sums of the largest suite within the integers that a double holds exactly. */
const MAX_SCALE = 2 ** 32;

type Side = "baseline" | "candidate";
type Tally = { passes: number; fails: number; errors: number };
type TalliedTask = { task: string; family: string } & Record<Side, Tally>;
type Score = { passes: number; of: number };
type Contest = { family: string; winner: Score; loser: Score };

/** The case that one side is ahead. Sums are in units of `1 / scale` of a task. */
type Case = { clusters: Cluster[]; scale: number };

/**
 * Compares two harnesses by a sign-flip test on task means, flipping whole families. Scores leave
 * errors out. Each side's claim to be ahead is tested with every error scored against it, and gives
 * its end of the interval, so the verdict, the p-value and the interval always agree.
 * `levelShare` is for one of several looks at the same tasks, whose shares must add up to 1.
 */
export function compareOutcomes(pairs: readonly PairedOutcomes[], levelShare = 1): Comparison {
  const tasks = pairs.map(tallyTask);
  const scored = tasks.filter((task) => judged(task.baseline).of * judged(task.candidate).of > 0);
  const observed = caseOf(
    scored.map((task) => ({
      family: task.family,
      winner: judged(task.candidate),
      loser: judged(task.baseline),
    })),
  );
  const gain = caseAgainstErrors(tasks, "candidate", "baseline");
  const loss = caseAgainstErrors(tasks, "baseline", "candidate");
  const { verdict, pValue } = decide(sumsOf(gain), sumsOf(loss), levelShare);

  const difference = meanOf(observed);
  const families = observed.clusters.length;
  const errorsOf = (side: Side): number => total(tasks.map((task) => task[side].errors));
  const errorsBySide = { baseline: errorsOf("baseline"), candidate: errorsOf("candidate") };
  const errors = errorsBySide.baseline + errorsBySide.candidate;
  const low = leastLead(gain, difference, verdict === "better" ? pValue : 1, levelShare);
  const high = 0 - leastLead(loss, -difference, verdict === "worse" ? pValue : 1, levelShare);
  const caveat = verdict === "undecided" ? caveatFor(observed, errors, levelShare) : undefined;
  return {
    baseline: scoreOf(scored, "baseline"),
    candidate: scoreOf(scored, "candidate"),
    difference,
    interval: families < MIN_CLUSTERS ? [-1, 1] : [low, high],
    errors,
    errorsBySide,
    errorsMayHideHarm: verdict === "undecided" && errors > 0 && isWorseAtWorst(tasks, levelShare),
    verdict,
    ...(caveat && { caveat }),
    pValue,
    tasks: scored.length,
    families,
    fixed: idsOf(scored, (task) => task.baseline.passes + task.candidate.fails === 0),
    broken: idsOf(scored, (task) => task.baseline.fails + task.candidate.passes === 0),
    unstable: idsOf(tasks, (task) => isUnstable(task.baseline) || isUnstable(task.candidate)),
  };
}

/**
 * The verdict alone, from each family's lead in whole units: the candidate's over the baseline, and
 * the baseline's over the candidate. Without errors, one is the negative of the other.
 */
export function decide(
  gains: readonly number[],
  losses: readonly number[] = gains.map((gain) => -gain),
  levelShare = 1,
): Pick<Comparison, "verdict" | "pValue"> {
  const better = pValueOfGain(gains, levelShare);
  const worse = pValueOfGain(losses, levelShare);
  const pValue = Math.min(better, worse);
  if (!isSignificant(pValue)) return { verdict: "undecided", pValue };
  return { verdict: better < worse ? "better" : "worse", pValue };
}

/** What `decide` takes, with every error scored against the side whose lead it is. */
export function familyLeads(pairs: readonly PairedOutcomes[]): {
  gains: number[];
  losses: number[];
} {
  const tasks = pairs.map(tallyTask);
  return {
    gains: sumsOf(caseAgainstErrors(tasks, "candidate", "baseline")),
    losses: sumsOf(caseAgainstErrors(tasks, "baseline", "candidate")),
  };
}

/**
 * The low end of the interval for one side's lead. The test alone would give [0, 0] when no task
 * differs, so the end also leaves room for a kind of task too rare to have turned up in the suite.
 * Such tasks are taken to be losses, or ties if the lead is significant.
 */
function leastLead(lead: Case, difference: number, pValue: number, levelShare: number): number {
  const tasks = total(lead.clusters.map(({ size }) => size));
  const unseenShare = 1 - ((levelShare * TWO_SIDED_LEVEL) / 2) ** (1 / Math.max(tasks, 1));
  const unseenLead = isSignificant(pValue) ? 0 : -1;
  const diluted = difference + unseenShare * (unseenLead - difference);
  const bound = lowerBound(lead.clusters, pValue, levelShare) / lead.scale;
  return Math.max(-1, Math.min(bound, diluted));
}

function caveatFor(observed: Case, errors: number, levelShare: number): string | undefined {
  const families = observed.clusters.length;
  if (families === 0) return "no task has a verdict under both harnesses";
  if (families < MIN_CLUSTERS) {
    return `a verdict needs at least ${MIN_CLUSTERS} families of tasks, and this comparison has ${families}`;
  }
  const { verdict } = decide(sumsOf(observed), undefined, levelShare);
  if (verdict === "undecided") return undefined;
  const unjudged = errors === 1 ? "1 error" : `${errors} errors`;
  return `the candidate looks ${verdict}, but not with ${errors > 0 ? unjudged : "the missing episodes"} scored against that verdict`;
}

/** A larger loss never raises the p-value, so no other way of scoring the errors gives `worse` alone. */
function isWorseAtWorst(tasks: readonly TalliedTask[], levelShare: number): boolean {
  const losses = sumsOf(caseAgainstErrors(tasks, "candidate", "baseline")).map((gain) => -gain);
  return isSignificant(pValueOfGain(losses, levelShare));
}

function caseAgainstErrors(tasks: readonly TalliedTask[], winner: Side, loser: Side): Case {
  return caseOf(
    tasks.map((task) => ({
      family: task.family,
      winner: atWorst(task[winner]),
      loser: atBest(task[loser]),
    })),
  );
}

function caseOf(contests: readonly Contest[]): Case {
  const scale = commonScale(contests.flatMap(({ winner, loser }) => [winner.of, loser.of]));
  const units = ({ passes, of }: Score): number => Math.round((passes * scale) / of);
  const families = new Map<string, Cluster>();
  for (const { family, winner, loser } of contests) {
    const { sum, size } = families.get(family) ?? { sum: 0, size: 0 };
    families.set(family, { sum: sum + units(winner) - units(loser), size: size + 1 });
  }
  return { clusters: [...families.values()], scale };
}

/** The least common multiple, which makes every score a whole number. */
function commonScale(denominators: readonly number[]): number {
  let scale = 1;
  for (const denominator of new Set(denominators)) {
    scale *= denominator / greatestCommonDivisor(scale, denominator);
    if (scale >= MAX_SCALE) return MAX_SCALE;
  }
  return scale;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

function tallyTask({ task, family, baseline, candidate }: PairedOutcomes): TalliedTask {
  return { task, family, baseline: tally(baseline), candidate: tally(candidate) };
}

function tally(outcomes: readonly Outcome[]): Tally {
  const count = (wanted: Outcome): number => outcomes.filter((found) => found === wanted).length;
  return { passes: count("pass"), fails: count("fail"), errors: count("error") };
}

function judged({ passes, fails }: Tally): Score {
  return { passes, of: passes + fails };
}

/** A side with no episodes at all is as unknown as one with only errors. */
function atWorst({ passes, fails, errors }: Tally): Score {
  return { passes, of: Math.max(1, passes + fails + errors) };
}

function atBest(side: Tally): Score {
  const { of } = atWorst(side);
  return { passes: of - side.fails, of };
}

function scoreOf(tasks: readonly TalliedTask[], side: Side): number {
  const loser = { passes: 0, of: 1 };
  return meanOf(caseOf(tasks.map((task) => ({ family: "", winner: judged(task[side]), loser }))));
}

function meanOf(lead: Case): number {
  const tasks = total(lead.clusters.map(({ size }) => size));
  return tasks === 0 ? 0 : total(sumsOf(lead)) / (tasks * lead.scale);
}

function sumsOf({ clusters }: Case): number[] {
  return clusters.map(({ sum }) => sum);
}

function isUnstable({ passes, fails }: Tally): boolean {
  return passes > 0 && fails > 0;
}

function idsOf(tasks: readonly TalliedTask[], matches: (task: TalliedTask) => boolean): string[] {
  return tasks
    .filter(matches)
    .map(({ task }) => task)
    .sort();
}

function total(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0);
}
