import type { Estimate, Round, RunStatus } from "../client/index.js";
import { CANCELLING, describeEffect } from "../client/index.js";
import { describeClosed, isLedByQa } from "../wording/findings.js";
import { compact } from "../wording/format.js";
import { agreementInBrief } from "../wording/grader.js";
import { describeTampering } from "../wording/results.js";
import { headline, renderSpend, renderStage, resumeCommand } from "../wording/run.js";
import { clip, count, dollars, lines, plural, someOf, table } from "./format.js";
import { renderGrading } from "./render-grader.js";
import { renderMining, renderMiningProgress } from "./render-mining.js";
import { renderQa } from "./render-qa.js";

import { renderResult } from "./render-result.js";
export function renderEstimate(estimate: Estimate): string {
  const { run, episodes, reservedEpisodes, maxOptimizerCalls } = estimate;
  const tasks = Object.entries(estimate.tasks)
    .filter(([, size]) => size > 0)
    .map(([split, size]) => (split === "all" ? count(size) : `${count(size)} ${split}`));
  const reserved =
    reservedEpisodes > 0 ? `, ${count(reservedEpisodes)} of them for the final test` : "";
  const optimizer = maxOptimizerCalls > 0 ? ` and ${count(maxOptimizerCalls)} optimizer calls` : "";
  return lines(
    `Starting ${run} in ${estimate.sandbox}. Tasks: ${tasks.join(", ")}.`,
    `Estimate: ${plural(episodes, "episode")}${reserved}; at most ${count(estimate.maxExecutorCalls)} executor turns${optimizer}.`,
    estimate.detectable && renderDetectable(estimate.detectable),
    renderCost(estimate),
  );
}

function renderCost(estimate: Estimate): string {
  const { basis, executorTokens, executorUsd, optimizerTokens, optimizerUsd } = estimate;
  const cost = (usd: number | undefined): string => dollars(usd ?? null);
  const opening =
    basis === "guess" ? "At a guess, with no cache" : "Going by this model's last run";
  return lines(
    `${opening}, that is about ${count(executorTokens)} executor tokens (${cost(executorUsd)}).`,
    optimizerTokens > 0 &&
      `The optimizer may add ${count(optimizerTokens)} tokens (${cost(optimizerUsd)}).`,
  );
}

function renderProjection({ projected }: RunStatus): string | undefined {
  if (!projected) return undefined;
  const { tokens, usd } = projected;
  return `about ${compact(tokens)} tokens${usd === null ? "" : ` (${dollars(usd)})`} in all`;
}

function renderDetectable({
  effect,
  tasks,
  families,
  repeats,
}: NonNullable<Estimate["detectable"]>): string {
  const size = `${plural(tasks, "task")}${families < tasks ? ` in ${families} ${families === 1 ? "family" : "families"}` : ""}`;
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
  const projection = status.projected ? `, of ${renderProjection(status)}` : "";
  return `${status.id}: ${renderStage(status)} | ${done} | ${plural(tokens, "token")}${usd === null ? "" : `, ${dollars(usd)}`}${projection}`;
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
    lines(...status.cautions, ...describeTampering(status)),
    renderGrading(status),
    renderQa(status),
    lines(
      `Spent: ${renderSpend(spent)}.`,
      status.projected && `Going by its episodes so far, it will take ${renderProjection(status)}.`,
      !status.result && budget.length > 0 && `Budget: ${budget.join(", ")}.`,
      rejected.length > 0 && `Not admitted: ${someOf(rejected.map((task) => task.id))}.`,
      pause && pause.reason !== CANCELLING.reason && `Go on with: ${resumeCommand(status)}`,
      status.kind === "evolution" &&
        status.result &&
        `Write the harness out with: pawl export ${id} --to DIR`,
      status.result && `Look into it with: pawl ui ${id}, or share it with: pawl report ${id}`,
      error &&
        !error.includes("`pawl ") &&
        `Check the set-up with: pawl doctor, and the episodes with: pawl episodes ${id}`,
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
