import type { Comparison } from "../domain/comparison.js";
import { InputError } from "../domain/errors.js";
import type { Spend } from "../domain/run.js";
import { acrossRuns } from "../search/across-runs.js";
import type { ClientContext } from "./context.js";
import { hasEnded, type RunStatus, storedStatus, type WaitOptions, waitForRun } from "./status.js";

/** Means over seeds. With one seed, the interval is that run's own, and covers its tasks only. */
export type CellScore = { score: number; gain: number; interval: [number, number] };

export type Cell = {
  cell: string;
  runs: { id: string; state: RunStatus["state"]; selectedRound: number | undefined }[];
  /** The scores cover the completed runs, and are absent until there is one. */
  initial: number | undefined;
  selected: CellScore | undefined;
  last: CellScore | undefined;
  ood: CellScore | undefined;
  /** If a grader gave the scores: its mean agreement, and in how many runs it collapsed. */
  grader: { agreement: number; collapsed: number } | undefined;
  spent: Spend;
};

export type ExperimentStatus = {
  id: string;
  kind: "experiment";
  state: RunStatus["state"];
  /** The first run that has not ended. */
  current: RunStatus | undefined;
  cells: Cell[];
  spent: Spend;
  note: string | undefined;
};

export async function experimentStatus(
  context: ClientContext,
  id: string,
): Promise<ExperimentStatus> {
  const members = await context.store.runs.ofExperiment(id);
  if (members.length === 0) throw new InputError(`There is no experiment named "${id}".`);
  const runs = (await Promise.all(
    members.map((member) => storedStatus(context, member.id)),
  )) as RunStatus<"evolution">[];
  const current = runs.find((run) => !hasEnded(run));
  const unfinished = runs.find(({ state }) => state !== "completed");
  return {
    id,
    kind: "experiment",
    state: (current ?? unfinished)?.state ?? "completed",
    current,
    cells: [...new Set(members.map(({ cell }) => cell))].map((cell) =>
      summarizeCell(
        cell,
        runs.filter((_, index) => members[index]?.cell === cell),
      ),
    ),
    spent: totalSpend(runs),
    note: runs[0]?.note,
  };
}

/** Returns when every run has ended, or when one pauses for something that only the user can give. */
export async function waitForExperiment(
  context: ClientContext,
  id: string,
  options: WaitOptions,
): Promise<ExperimentStatus> {
  for (const member of await context.store.runs.ofExperiment(id)) {
    if (!hasEnded(await waitForRun(context, member.id, options))) break;
  }
  return experimentStatus(context, id);
}

function summarizeCell(cell: string, runs: readonly RunStatus<"evolution">[]): Cell {
  const results = runs.flatMap(({ result }) => result ?? []);
  const tests = results.map(({ test }) => test);
  const reports = runs.flatMap(({ grader }) => grader?.report ?? []);
  return {
    cell,
    runs: runs.map(({ id, state, result }) => ({
      id,
      state,
      selectedRound: result?.selectedRound,
    })),
    initial: tests.length > 0 ? acrossRuns(tests.map(({ baseline }) => baseline)).mean : undefined,
    selected: scoreOf(tests),
    last: scoreOf(results.flatMap(({ last }) => last?.test ?? [])),
    ood: scoreOf(results.flatMap(({ ood }) => ood ?? [])),
    grader: reports[0] && {
      agreement: acrossRuns(reports.map(({ agreement }) => agreement)).mean,
      collapsed: reports.filter(({ collapsed }) => collapsed).length,
    },
    spent: totalSpend(runs),
  };
}

function scoreOf(comparisons: readonly Comparison[]): CellScore | undefined {
  if (comparisons.length === 0) return undefined;
  const { mean, interval } = acrossRuns(comparisons.map(({ difference }) => difference));
  // Seeds may agree by chance, so the interval is never narrower than their own intervals imply.
  const leastReach = (end: 0 | 1): number =>
    Math.hypot(...comparisons.map((one) => one.interval[end] - one.difference)) /
    comparisons.length;
  const low = Math.min(interval?.[0] ?? mean, mean - leastReach(0));
  const high = Math.max(interval?.[1] ?? mean, mean + leastReach(1));
  return {
    score: acrossRuns(comparisons.map(({ candidate }) => candidate)).mean,
    gain: mean,
    interval: [Math.max(-1, low), Math.min(1, high)],
  };
}

function totalSpend(runs: readonly RunStatus[]): Spend {
  const sum = (unit: keyof Spend): number =>
    runs.reduce((total, { spent }) => total + (spent[unit] ?? 0), 0);
  return {
    episodes: sum("episodes"),
    modelCalls: sum("modelCalls"),
    tokens: sum("tokens"),
    usd: runs.some(({ spent }) => spent.usd === null) ? null : sum("usd"),
    hours: sum("hours"),
  };
}
