import type { RunStatus } from "../client/index.js";
import { standingOf } from "../wording/candidate.js";
import { cheatsIn } from "../wording/findings.js";
import {
  countsEpisodes,
  finishedEpisodes,
  metersOf,
  renderStage,
  timeLeft,
} from "../wording/run.js";
import { clip, count, lines, plural, points } from "./format.js";
import { renderProgress } from "./render.js";

const BAR_CELLS = 24;
const SHOWN_EDITS = 3;

function bar(share: number): string {
  const filled = Math.floor(BAR_CELLS * Math.min(1, share));
  return "█".repeat(filled) + "░".repeat(BAR_CELLS - filled);
}

function latestEdits(status: RunStatus): string[] {
  const all = status.history.flatMap((round) =>
    round.candidates.flatMap((candidate) => {
      const { fate, effect } = standingOf(round, candidate, cheatsIn(status));
      if (!effect || !candidate.proposal) return [];
      const name = `${round.round}.${candidate.number}`;
      return `${name} ${fate} ${points(effect.difference)}: ${candidate.proposal.summary}`;
    }),
  );
  return all.slice(-SHOWN_EDITS);
}

/** A few lines to be redrawn in place. None is wider than the terminal. */
export function renderLiveView(status: RunStatus, columns: number): string {
  if (!countsEpisodes(status)) return renderProgress(status);
  const { id, outcomes, estimatedEpisodes } = status;
  const done = finishedEpisodes(status);
  const joined = (...parts: (string | false | undefined)[]): string =>
    parts.filter(Boolean).join(" · ");
  const details = [
    joined(
      `${bar(done / Math.max(1, estimatedEpisodes))} ${count(done)} of about ${count(estimatedEpisodes)} episodes`,
      timeLeft(status),
    ),
    joined(
      `${count(outcomes.pass)} passed`,
      `${count(outcomes.fail)} failed`,
      outcomes.error > 0 && plural(outcomes.error, "error"),
    ),
    joined(...metersOf(status).map(({ label, text }) => `${label} ${text}`)),
    ...latestEdits(status),
    joined("Ctrl-C detaches", `pawl ui ${id} shows more`),
  ];
  return lines(
    // Why a run waits is worth a second line.
    `${id}: ${renderStage(status)}`,
    ...details.map((line) => `  ${clip(line, columns - 3)}`),
  );
}
