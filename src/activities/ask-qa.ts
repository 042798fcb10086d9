/** A run's side of QA: it waits for checks, and reads their results from the ledger. */

import { ApplicationFailure } from "@temporalio/activity";
import { barredAmong, editsOf } from "../domain/edit.js";
import { holdsAt } from "../domain/finding.js";
import { type HarnessCheck, honestyOf, type QaRequestOf, qaOf } from "../domain/qa.js";
import { shortHash } from "../domain/short-hash.js";
import { MS_PER_MINUTE } from "../domain/time.js";
import { awakeMs } from "../system/awake-clock.js";
import { waitUntil } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** A round only gains from QA's answer. Selection depends on it, and waits longer. */
const ROUND_WAIT_MINUTES = 1;

/** What QA has confirmed counts even if it does not answer. A pause or a restart renews the wait. */
export async function awaitHarnessCheck(
  run: RunContext,
  request: QaRequestOf<"round" | "finalist">,
  signal: AbortSignal,
): Promise<HarnessCheck> {
  const { runs, findings, qaRequests } = run.store;
  const qa = qaOf(run.id);
  const { waitMinutes = 0 } = run.spec.config.qa || {};
  const isFinal = request.kind === "finalist";
  const patience = MS_PER_MINUTE * Math.min(waitMinutes, isFinal ? Infinity : ROUND_WAIT_MINUTES);
  let since = awakeMs();
  const isOver = async (): Promise<boolean> => {
    if (await qaRequests.isAnswered(qa, request)) return true;
    if ((await runs.state(run.id)).pause) since = awakeMs();
    const { concluded, pause } = await runs.state(qa);
    return concluded || (!isFinal && pause?.by === "user") || awakeMs() - since >= patience;
  };
  await waitUntil(run, `QA (${qa}) to check harness ${shortHash(request.harness)}`, isOver, signal);

  const standings = await findings.standings(qa);
  const cheats = barredAmong(editsOf(await runs.rounds(run.id)), standings);
  const verdict = standings.find(({ id }) => id === honestyOf(request.harness).id)?.latest.verdict;
  return {
    clearance: (
      { supports: "cleared", contradicts: "suspected", inconclusive: "unchecked" } as const
    )[verdict ?? "inconclusive"],
    barred: (await run.lineage.held(request.harness, cheats)).length > 0,
    barredEdits: cheats.map(({ round, number }) => ({ round, number })),
  };
}

/** Whether QA holds passing evidence for every claim at the commit. A build never goes on without. */
export async function awaitCommitCheck(
  run: RunContext,
  request: QaRequestOf<"commit">,
  signal: AbortSignal,
): Promise<{ done: boolean } | "paused"> {
  const { runs, findings, qaRequests } = run.store;
  const qa = qaOf(run.id);
  const isOver = async (): Promise<boolean> => {
    const { concluded, pause } = await runs.state(qa);
    return concluded || (pause && pause.by !== "user") || qaRequests.isAnswered(qa, request);
  };
  await waitUntil(run, `QA (${qa}) to check iteration ${request.iteration}`, isOver, signal);

  const { pause, progress } = await runs.state(qa);
  if (!(await qaRequests.isAnswered(qa, request))) {
    if (!pause) throw ApplicationFailure.nonRetryable(`Its QA, ${qa}, has ended.`);
    const reason = `its QA is paused, as ${pause.reason}. Resume ${qa} first`;
    await runs.pause(run.id, { by: "configuration", reason });
    return "paused";
  }
  const standings = await findings.standings(qa);
  if (standings.length === 0) {
    throw ApplicationFailure.nonRetryable(
      `QA's model made no claim from the specification. \`pawl episodes ${qa}\` lists its conversation.`,
    );
  }
  if (!standings.every((entry) => holdsAt(request.commit, entry))) return { done: false };
  const [problem] = (await findings.verify(qa, progress.anchor)).problems;
  if (problem) throw ApplicationFailure.nonRetryable(`QA's ledger was changed. ${problem}`);
  return { done: true };
}
