/** The decisions of the `paper` protocol, which follows VERSE. Tasks are positions in a run. */
import type { Outcome } from "../domain/comparison.js";
import type { Candidate, Proposal, Round } from "../domain/run.js";

const SCREENING_FAILING = 10;
const SCREENING_PASSING = 2;
const VERDICT_SHARE_NEEDED = 0.8;
const UNKEPT_ROUNDS_BEFORE_SWEEP = 2;
const FINALISTS = 2;

/** One outcome for each of `tasks`, in the same order. */
export type Sweep = { tasks: readonly number[]; outcomes: readonly Outcome[] };

export type Validation = NonNullable<Round["validation"]>;

/** The part of a round that selection needs. */
export type Standing = { round: number; harness: string; passed: number };

function tasksWith(outcome: Outcome, { tasks, outcomes }: Sweep): number[] {
  return tasks.filter((_, index) => outcomes[index] === outcome);
}

export function needsTrainingSweep(harnessChanged: boolean, roundsSinceSweep: number): boolean {
  return harnessChanged || roundsSinceSweep >= UNKEPT_ROUNDS_BEFORE_SWEEP;
}

/** Of candidates that propose the same harness, only the first is screened. */
export function distinctProposals(
  candidates: readonly Candidate[],
): (Proposal & { number: number })[] {
  return candidates
    .flatMap(({ number, proposal }) => (proposal ? [{ number, ...proposal }] : []))
    .filter(isFirstWithItsHarness);
}

function isFirstWithItsHarness<T extends { harness: string }>(
  item: T,
  index: number,
  all: T[],
): boolean {
  return all.findIndex(({ harness }) => harness === item.harness) === index;
}

/** Ten failing tasks, taken from each candidate's predictions in turn, and two passing ones. */
export function screeningTasks(training: Sweep, predictions: readonly number[][]): number[] {
  const failing = tasksWith("fail", training);
  const isFailing = new Set(failing);
  const predicted = predictions
    .flatMap((tasks) =>
      tasks.filter((task) => isFailing.has(task)).map((task, turn) => ({ task, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .map(({ task }) => task);
  const chosen = [...new Set([...predicted, ...failing])].slice(0, SCREENING_FAILING);
  const passing = tasksWith("pass", training).slice(0, SCREENING_PASSING);
  return [...chosen, ...passing].sort((a, b) => a - b);
}

export function scoreScreening(
  training: Sweep,
  screening: Sweep,
): NonNullable<Candidate["screening"]> {
  const passedBefore = new Set(tasksWith("pass", training));
  return {
    fixed: tasksWith("pass", screening).filter((task) => !passedBefore.has(task)).length,
    broken: tasksWith("fail", screening).filter((task) => passedBefore.has(task)).length,
    errors: tasksWith("error", screening).length,
  };
}

/** Fixed minus broken; then verified fixes; then the earlier candidate. A loss still advances. */
export function pickWinner(
  candidates: readonly Candidate[],
  screenedTasks: number,
): Candidate | undefined {
  const net = ({ screening }: Candidate): number =>
    screening ? screening.fixed - screening.broken : 0;
  const verified = ({ proposal }: Candidate): number => proposal?.verifiedFixes.length ?? 0;
  return candidates
    .filter(({ screening }) => screening && screening.errors < screenedTasks)
    .toSorted((a, b) => net(b) - net(a) || verified(b) - verified(a) || a.number - b.number)[0];
}

export function hasEnoughVerdicts(before: readonly Outcome[], after: readonly Outcome[]): boolean {
  // A sweep that had errors itself must not bar every later round.
  const known = after.filter((_, index) => before[index] !== "error");
  return (
    known.filter((outcome) => outcome !== "error").length >= VERDICT_SHARE_NEEDED * known.length
  );
}

/** The indexes at which a pass became a fail, or a fail a pass. */
export function findFlips(before: readonly Outcome[], after: readonly Outcome[]): number[] {
  return after.flatMap((outcome, index) =>
    outcome !== "error" && before[index] !== "error" && outcome !== before[index] ? [index] : [],
  );
}

/** A flip stands only if its rerun agrees; otherwise the earlier outcome does. */
export function confirmFlips(
  before: readonly Outcome[],
  after: readonly Outcome[],
  reruns: readonly Outcome[],
): Outcome[] {
  const settled = [...after];
  for (const [rerun, index] of findFlips(before, after).entries()) {
    if (reruns[rerun] !== after[index]) settled[index] = before[index] ?? "error";
  }
  return settled;
}

export function summarizeValidation(
  before: readonly Outcome[] | undefined,
  settled: readonly Outcome[],
  counts: { flips: number; harnessErrors: number },
): Validation {
  const flips = before ? findFlips(before, settled) : [];
  const fixed = flips.filter((index) => settled[index] === "pass");
  const broken = flips.filter((index) => settled[index] === "fail");
  const labels =
    broken.length > 0 ? (["harmful", "mixed"] as const) : (["inert", "effective"] as const);
  return {
    passed: settled.filter((outcome) => outcome === "pass").length,
    errors: settled.filter((outcome) => outcome === "error").length,
    total: settled.length,
    fixed,
    broken,
    unconfirmed: counts.flips - flips.length,
    harnessErrors: counts.harnessErrors,
    label: before ? labels[fixed.length > 0 ? 1 : 0] : "initial",
  };
}

/** A round whose code failed in over half its episodes stays in the lineage, but cannot win. */
export function isSelectable({ harnessErrors, total }: Validation): boolean {
  return harnessErrors * 2 <= total;
}

/** The best two different harnesses by validation, best first. Ties favour the later round. */
export function finalists(standings: readonly Standing[]): Standing[] {
  return standings
    .toSorted((a, b) => b.passed - a.passed || b.round - a.round)
    .filter(isFirstWithItsHarness)
    .slice(0, FINALISTS);
}

/** The higher mean of a finalist's old score and its fresh one, rescaled for missing verdicts. */
export function selectFinalist(
  contenders: readonly Standing[],
  rechecks: readonly (readonly Outcome[])[],
): Standing | undefined {
  const scored = contenders.map((standing, index) => {
    const outcomes = rechecks[index] ?? [];
    const verdicts = outcomes.filter((outcome) => outcome !== "error");
    const passes = verdicts.filter((outcome) => outcome === "pass").length;
    const fresh =
      verdicts.length > 0 ? (passes * outcomes.length) / verdicts.length : standing.passed;
    return { standing, score: standing.passed + fresh };
  });
  return scored.toSorted((a, b) => b.score - a.score || b.standing.round - a.standing.round)[0]
    ?.standing;
}

export type Schedule = {
  sizes: { train: number; validation: number; test: number; ood: number };
  rounds: number;
  candidates: number;
  /** For each candidate; 0 without verification. */
  probeBudget: number;
  testRepeats: number;
  testLastRound?: boolean;
};

/** Two runs of one harness disagree on about this share of real tasks. */
const TYPICAL_FLIP_SHARE = 0.16;

export function finalTestEpisodes({
  sizes,
  testRepeats,
  testLastRound,
}: Pick<Schedule, "sizes" | "testRepeats" | "testLastRound">): number {
  return (testLastRound ? 3 : 2) * testRepeats * (sizes.test + sizes.ood);
}

/** For a run in which every round is kept, and each candidate uses half its probe budget. */
export function estimateEpisodes(schedule: Schedule): number {
  const { sizes, rounds, candidates, probeBudget } = schedule;
  const screening = Math.min(sizes.train, SCREENING_FAILING + SCREENING_PASSING);
  const validation = sizes.validation * (1 + TYPICAL_FLIP_SHARE);
  const round = sizes.train + candidates * (screening + probeBudget / 2) + validation;
  const selection = rounds > 0 ? FINALISTS * sizes.validation : 0;
  return Math.round(sizes.validation + rounds * round + selection + finalTestEpisodes(schedule));
}
