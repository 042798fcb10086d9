import type {
  Comparison,
  EpisodeSummary,
  Estimate,
  GainContext,
  HarnessReport,
  PartEffect,
  Round,
  RunStatus,
} from "../client/index.js";
import { describeEffect, points } from "../client/index.js";
import { describeClosed, isLedByQa } from "../wording/findings.js";
import { agreementInBrief } from "../wording/grader.js";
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
import { headline, renderSpend, renderStage, resumeCommand } from "../wording/run.js";
import {
  clip,
  count,
  dollars,
  headed,
  lines,
  percent,
  plural,
  shortHash,
  someOf,
  table,
} from "./format.js";
import { renderGrading } from "./render-grader.js";
import { renderMining, renderMiningProgress } from "./render-mining.js";
import { renderBuild, renderQa } from "./render-qa.js";

const LISTED_GROUPS = 10;

export function renderEstimate(estimate: Estimate): string {
  const { run, episodes, reservedEpisodes, executorTokens, executorUsd, maxOptimizerCalls } =
    estimate;
  const tasks = Object.entries(estimate.tasks)
    .filter(([, size]) => size > 0)
    .map(([split, size]) => (split === "all" ? count(size) : `${count(size)} ${split}`));
  const reserved =
    reservedEpisodes > 0 ? `, ${count(reservedEpisodes)} of them for the final test` : "";
  const optimizer = maxOptimizerCalls > 0 ? ` and ${count(maxOptimizerCalls)} optimizer calls` : "";
  const cost = executorUsd === undefined ? "" : ` (${dollars(executorUsd)})`;
  return lines(
    `Starting ${run} in ${estimate.sandbox}. Tasks: ${tasks.join(", ")}.`,
    `Estimate: ${plural(episodes, "episode")}${reserved}; at most ${count(estimate.maxExecutorCalls)} executor turns${optimizer}.`,
    estimate.detectable && renderDetectable(estimate.detectable),
    executorTokens !== undefined &&
      `Going by this model's last run, that is about ${count(executorTokens)} executor tokens${cost}.`,
  );
}

function renderDetectable({
  effect,
  tasks,
  families,
  repeats,
}: NonNullable<Estimate["detectable"]>): string {
  const size = `${plural(tasks, "task")}${families < tasks ? ` in ${families} families` : ""}`;
  return effect === null
    ? `The comparison, on ${size}, is too small for any verdict but undecided.`
    : `The comparison, on ${size} with ${plural(repeats, "repeat")}, can detect a gain of about ${Math.ceil(100 * effect)} points or more (four times in five).`;
}

export function renderProgress(status: RunStatus): string {
  if (status.kind === "mining") return renderMiningProgress(status, renderStage(status));
  if (status.kind === "grader")
    return `${status.id}: ${renderStage(status)} | ${plural(status.spent.modelCalls, "model call")}`;
  const { pass, fail, error } = status.outcomes;
  const errors = error > 0 ? `, ${plural(error, "error")}` : "";
  const done = isLedByQa(status)
    ? describeClosed(status)
    : `${count(pass + fail + error)} of about ${count(status.estimatedEpisodes)} episodes${errors}`;
  const { tokens, usd } = status.spent;
  return `${status.id}: ${renderStage(status)} | ${done} | ${plural(tokens, "token")}${usd === null ? "" : `, ${dollars(usd)}`}`;
}

export function renderStatus(status: RunStatus): string {
  if (status.kind === "mining") return renderMining(status, renderStage(status));
  const { id, spent, history, rejected, note, error, pause } = status;
  const budget = Object.entries(status.budget).map(
    ([unit, limit]) => `${count(limit ?? 0)} ${unit}`,
  );
  return [
    lines(
      `${id}: ${renderStage(status)}`,
      error,
      ...history.map((round) => lines(renderRound(round), renderSelfUpdate(status, round))),
    ),
    renderResult(status),
    renderGrading(status),
    renderQa(status),
    lines(
      `Spent: ${renderSpend(spent)}.`,
      !status.result && budget.length > 0 && `Budget: ${budget.join(", ")}.`,
      rejected.length > 0 && `Not admitted: ${someOf(rejected.map((task) => task.id))}.`,
      pause && `Go on with: ${resumeCommand(status)}`,
      status.kind === "evolution" &&
        status.result &&
        `Write the harness out with: pawl export ${id} --to DIR`,
      status.result && `Look into it with: pawl ui ${id}, or share it with: pawl report ${id}`,
      error && `Check the set-up with: pawl doctor, and the episodes with: pawl episodes ${id}`,
      note,
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function renderRound({ round, validation, discarded, candidates, winner, edit }: Round): string {
  if (!validation) {
    const title = round === 0 ? "the initial harness" : (discarded ?? "");
    return lines(`  Round ${round}: ${title}`.trimEnd(), ...candidates.map(renderCandidate));
  }
  const { passed, total, errors, label } = validation;
  const summary = candidates.find(({ number }) => number === winner)?.proposal?.summary;
  return lines(
    `  Round ${round}: validation ${passed}/${total}${errors > 0 ? `, ${plural(errors, "error")}` : ""} (${label})${summary ? `: ${clip(summary, 160)}` : ""}`,
    edit && `    It ${edit.description}: ${describeEffect(edit, "on validation")}`,
  );
}

function renderCandidate({ number, proposal, failure, race }: Round["candidates"][number]): string {
  if (!proposal) return `    candidate ${number}: ${failure}`;
  const effect = race?.episodes
    ? `, ${describeEffect(race, `in ${plural(race.episodes, "episode")}`)}`
    : "";
  return `    candidate ${number}: ${race?.fate ?? "proposed"}${effect}: ${clip(proposal.summary, 120)}`;
}

function renderSelfUpdate({ versions }: RunStatus, { round }: Round): string | undefined {
  const made = versions.find(({ version }) => version === round && version > 0);
  return (
    made &&
    `    The optimizer's version ${round}: ${made.state}${made.reason ? ` (${clip(made.reason, 160)})` : ""}`
  );
}

function renderResult(status: Exclude<RunStatus, { kind: "mining" }>): string | undefined {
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
      `Passed ${percent(score)} of the ${plural(episodes.length - errors, "episode")} with a verdict${unscored}.`,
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
    `${title} on ${plural(tasks, "task")}: ${percent(baseline)} -> ${percent(candidate)}, ${points(difference)} points (95% interval ${points(interval[0])} to ${points(interval[1])})`,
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
        `Harness ${shortHash(harness)}: ${plural(characters, "character")}, ${plural(tokensPerEpisode, "token")} an episode, checked its last edit in ${percent(checkedAfterLastEdit)}`,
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

export function renderList(runs: readonly RunStatus[]): string {
  if (runs.length === 0) return "No runs yet. `pawl demo` makes one.";
  const rows = runs.map((run) => [
    run.id,
    run.kind,
    run.state,
    count(run.spent.episodes),
    [headline(run), agreementInBrief(run)].filter(Boolean).join(", "),
    run.kind === "mining" || run.kind === "grader" ? "" : run.models.executor,
  ]);
  return table([["ID", "KIND", "STATE", "EPISODES", "RESULT", "EXECUTOR"], ...rows]);
}
