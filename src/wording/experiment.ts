import type { Cell, CellScore, ExperimentStatus } from "../client/index.js";
import { count, dollars, percent, plural, points, range, type Table } from "./format.js";

function renderScore(scored: CellScore | undefined): string {
  if (!scored) return "-";
  return `${percent(scored.score)} ${points(scored.gain)} (${range(scored.interval)})`;
}

function completed({ runs }: Cell): number {
  return runs.filter((run) => run.state === "completed").length;
}

export function experimentTable({ cells }: ExperimentStatus): Table {
  const hasOod = cells.some(({ ood }) => ood);
  const row = (cell: Cell): string[] => {
    const { runs, initial, selected, last, ood, spent } = cell;
    return [
      cell.cell,
      `${completed(cell)}/${runs.length}`,
      runs.flatMap(({ selectedRound }) => selectedRound ?? []).join(",") || "-",
      initial === undefined ? "-" : percent(initial),
      ...[selected, last, ...(hasOod ? [ood] : [])].map(renderScore),
      count(spent.episodes),
      spent.usd === null ? `${count(spent.tokens)} tokens` : dollars(spent.usd),
    ];
  };
  const scores = ["Selected round", "Last round", ...(hasOod ? ["Selected, OOD"] : [])];
  return {
    heads: ["Cell", "Runs", "Picked", "Initial", ...scores, "Episodes", "Cost"],
    rows: cells.map(row),
  };
}

function describeGrader({ cell, grader }: Cell): string | false {
  if (!grader) return false;
  const collapses =
    grader.collapsed > 0 ? `; it COLLAPSED in ${plural(grader.collapsed, "run")}` : "";
  return `${cell}: its grader's agreement is ${percent(grader.agreement)}${collapses}.`;
}

export function experimentNotes({ cells }: ExperimentStatus): string[] {
  const lost = cells
    .flatMap(({ runs }) => runs)
    .filter((run) => ["failed", "cancelled"].includes(run.state));
  return [
    "Each score is the mean on the test split, then the gain in points, with its 95% interval over seeds.",
    cells.some((cell) => completed(cell) === 1) &&
      "With one run, the interval covers its tasks only, and not how runs differ.",
    ...cells.map(describeGrader),
    lost.length > 0 && `Left out: ${lost.map((run) => `${run.id} (${run.state})`).join(", ")}.`,
  ].filter((note) => note !== false);
}
