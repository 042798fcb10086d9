import type { ExperimentStatus } from "../client/index.js";
import { experimentNotes, experimentTable } from "../wording/experiment.js";
import { renderSpend } from "../wording/run.js";
import { headed, lines } from "./format.js";
import { renderProgress } from "./render.js";

export function renderExperiment(status: ExperimentStatus): string {
  const { id, state, current, spent, note } = status;
  return lines(
    `${id}: ${state}`,
    current && renderProgress(current),
    "",
    headed(experimentTable(status)),
    "",
    ...experimentNotes(status),
    `Spent: ${renderSpend(spent)}.`,
    current?.pause && `Go on with: pawl resume ${current.id}`,
    note,
  );
}
