import type {
  Comparison,
  EpisodeSummary,
  GainContext,
  HarnessReport,
  PartEffect,
  RunStatus,
} from "../client/index.js";
import { points } from "../client/index.js";
import {
  ABLATION_NOTES,
  ablationTable,
  describeForks,
  describeRetries,
  describeReuse,
  describeUse,
  doubtsAbout,
  TASK_CHANGES,
} from "../wording/results.js";
import { count, headed, lines, percent, plural, shortHash, someOf, table } from "./format.js";
import { renderBuild } from "./render-qa.js";

const LISTED_GROUPS = 10;

export function renderResult(status: Exclude<RunStatus, { kind: "mining" }>): string | undefined {
  if (status.kind === "build") return renderBuild(status);
  if (!status.result || status.kind === "grader") return undefined;
  if (status.kind === "import") return `Show it with: pawl episode ${status.result.episode}`;
  if (status.kind === "compare") {
    const { forks } = status.result;
    return lines(
      renderComparison("Comparison", status.result),
      renderContext(status.result),
      forks && `  ${describeForks(forks)}`,
      ...renderReports(status.result.reports),
    );
  }
  if (status.kind === "ablate") return renderAblation(status.result.parts);
  if (status.kind === "eval") {
    const { episodes, score, errors, reports } = status.result;
    const unscored = errors > 0 ? `; ${count(errors)} had none` : "";
    return lines(
      renderEpisodes(episodes),
      "",
      score === null
        ? "No score: every episode ended in an error."
        : `Passed ${percent(score)} of the ${plural(episodes.length - errors, "episode")} with a verdict${unscored}.`,
      ...renderReports(reports),
    );
  }
  const { harness, selectedRound, stopReason, diff, test, ood, last, earlierTestUses, reports } =
    status.result;
  return lines(
    `Selected harness ${shortHash(harness)}, of round ${selectedRound}; ${stopReason}.`,
    "",
    diff || "The harness is unchanged.\n",
    harness === status.result.initialHarness
      ? `Test on ${plural(test.tasks, "task")}: ${percent(test.baseline)}\nVerdict: undecided (${test.caveat})`
      : lines(renderComparison("Test", test), renderContext(status.result)),
    ood && renderComparison("Out of distribution", ood),
    last && renderComparison("The last round's test", last.test),
    describeReuse(earlierTestUses),
    ...renderReports(reports),
  );
}

function renderComparison(title: string, comparison: Comparison): string {
  const { baseline, candidate, difference, interval, verdict, caveat, tasks } = comparison;
  const listed = TASK_CHANGES.map(
    (kind) =>
      comparison[kind].length > 0 &&
      `  ${kind} (${comparison[kind].length}): ${someOf(comparison[kind])}`,
  );
  return lines(
    tasks === 0
      ? `${title}: no score`
      : `${title} on ${plural(tasks, "task")}: ${percent(baseline)} -> ${percent(candidate)}, ${points(difference)} points (95% interval ${points(interval[0])} to ${points(interval[1])})`,
    `Verdict: ${verdict}${caveat ? ` (${caveat})` : ""}`,
    ...doubtsAbout(comparison).map((doubt) => `  ${doubt}`),
    ...listed,
  );
}

function renderContext({ tokensPerTask, baselinePassAtK, breakdown }: GainContext): string {
  const groups = Object.entries(breakdown).flatMap(([kind, all]) => [
    `  By ${kind}${all.length > LISTED_GROUPS ? ` (the largest ${LISTED_GROUPS} of ${all.length})` : ""}:`,
    table(
      all
        .slice(0, LISTED_GROUPS)
        .map(({ label, comparison: { tasks, baseline, candidate, interval } }) => [
          `    ${label ?? "none given"}`,
          plural(tasks, "task"),
          `${percent(baseline)} -> ${percent(candidate)}`,
          `(${interval.map(points).join(" to ")})`,
        ]),
    ),
  ]);
  return lines(
    `  Tokens a task: ${count(tokensPerTask.baseline)} -> ${count(tokensPerTask.candidate)}. ${describeRetries(baselinePassAtK)}`,
    ...groups,
  );
}

function renderAblation(parts: readonly PartEffect[]): string {
  return lines(headed(ablationTable(parts)), "", ...ABLATION_NOTES);
}

function renderReports(reports: readonly HarnessReport[]): string[] {
  return reports.map(
    ({
      harness,
      characters,
      tokensPerEpisode,
      use,
      episodes,
      episodesWithHarnessErrors,
      checkedAfterLastEdit,
      firstError,
    }) =>
      lines(
        `Harness ${shortHash(harness)}: ${plural(characters, "character")}, ${plural(tokensPerEpisode, "token")} an episode, checked its last edit in ${percent(checkedAfterLastEdit)} of them`,
        ...Object.entries(use).map(
          ([part, used]) => `  ${part}: ${describeUse(part, used, episodes)}`,
        ),
        episodesWithHarnessErrors > 0 &&
          `  its code failed in ${episodesWithHarnessErrors} of ${episodes} episodes`,
        firstError && `  for example: ${firstError.message} (pawl episode ${firstError.episode})`,
      ),
  );
}

export function renderEpisodes(episodes: readonly EpisodeSummary[]): string {
  const rows = episodes.map(
    ({ id, purpose, task, outcome, reason, gradedInPlace, restarts, source }) => {
      const notes = [
        source && `fork of ${source}`,
        reason,
        gradedInPlace && "graded in place",
        restarts > 0 && plural(restarts, "restart"),
      ];
      return [id, purpose, task, outcome, notes.filter(Boolean).join("; ").replace(/\s+/g, " ")];
    },
  );
  return table([["EPISODE", "PURPOSE", "TASK", "OUTCOME", ""], ...rows]);
}
