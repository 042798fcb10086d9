import { type Cell, type CellScore, type ExperimentStatus, points } from "../client/index.js";
import { count, dollars, lines, percent, plural, table } from "./format.js";
import { renderProgress, renderSpend } from "./render.js";

function renderScore(scored: CellScore | undefined): string {
  if (!scored) return "-";
  const [low, high] = scored.interval.map(points);
  return `${percent(scored.score)} ${points(scored.gain)} (${low} to ${high})`;
}

export function renderExperiment(status: ExperimentStatus): string {
  const { id, state, current, cells, spent, note } = status;
  const hasOod = cells.some(({ ood }) => ood);
  const row = ({ cell, runs, initial, selected, last, ood, spent: cost }: Cell): string[] => [
    cell,
    `${runs.filter((run) => run.state === "completed").length}/${runs.length}`,
    runs.flatMap(({ selectedRound }) => selectedRound ?? []).join(",") || "-",
    initial === undefined ? "-" : percent(initial),
    ...[selected, last, ...(hasOod ? [ood] : [])].map(renderScore),
    count(cost.episodes),
    cost.usd === null ? `${count(cost.tokens)} tokens` : dollars(cost.usd),
  ];
  const scores = ["SELECTED ROUND", "LAST ROUND", ...(hasOod ? ["SELECTED, OOD"] : [])];
  const lost = cells
    .flatMap(({ runs }) => runs)
    .filter((run) => ["failed", "cancelled"].includes(run.state));
  return lines(
    `${id}: ${state}`,
    current && renderProgress(current),
    "",
    table([
      ["CELL", "RUNS", "PICKED", "INITIAL", ...scores, "EPISODES", "COST"],
      ...cells.map(row),
    ]),
    "",
    "Each score is the mean on the test split, then the gain in points, with its 95% interval over seeds.",
    cells.some(({ runs }) => runs.filter((run) => run.state === "completed").length === 1) &&
      "With one run, the interval covers its tasks only, and not how runs differ.",
    ...cells.map(
      ({ cell, grader }) =>
        grader &&
        `${cell}: its grader's agreement is ${percent(grader.agreement)}${grader.collapsed > 0 ? `; it COLLAPSED in ${plural(grader.collapsed, "run")}` : ""}.`,
    ),
    lost.length > 0 && `Left out: ${lost.map((run) => `${run.id} (${run.state})`).join(", ")}.`,
    `Spent: ${renderSpend(spent)}.`,
    current?.pause && `Go on with: pawl resume ${current.id}`,
    note,
  );
}
