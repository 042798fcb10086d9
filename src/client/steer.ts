import { z } from "zod";
import { type Budget, budgetSchema, roundsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { CANCELLING, USER_PAUSE } from "../domain/run.js";
import { PAUSE_UPDATE, RESUME_UPDATE, type ResumeRequest } from "../domain/workflow.js";
import type { RunState } from "../store/runs.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { requirePrices } from "./preflight.js";
import { carryOn, findBackend, wake, workflowOf } from "./service.js";
import { queryStatus, type RunStatus, waitForRun } from "./status.js";

const resumeSchema = z.strictObject({
  budget: budgetSchema.optional(),
  rounds: roundsSchema.optional(),
  finish: z.boolean().optional(),
});

async function requireOpen({ store }: ClientContext, id: string): Promise<RunState> {
  const conclusion = await store.runs.conclusion(id);
  if (conclusion)
    throw new InputError(`Run ${id} has ended (${conclusion.state}), and cannot change.`);
  return store.runs.state(id);
}

export async function pauseRun(context: ClientContext, id: string): Promise<RunStatus> {
  await requireOpen(context, id);
  const backend = await findBackend(context);
  // Starting a worker just to take the update would let the run spend in the meantime.
  if (backend && !backend.obstacleTo((await context.store.runs.spec(id)).kind))
    await (await workflowOf(backend, id)).update(PAUSE_UPDATE);
  else await context.store.runs.pause(id, USER_PAUSE);
  return queryStatus(context, id);
}

export async function resumeRun(
  context: ClientContext,
  id: string,
  changes: ResumeRequest,
  { keepKeys }: { keepKeys: boolean },
): Promise<RunStatus> {
  const request = parseWith(resumeSchema, changes, "resume");
  const state = await requireOpen(context, id);
  const { pause } = state;
  const { config, kind, reservedEpisodes } = await context.store.runs.spec(id);
  if ((kind === "build" || kind === "qa") && request.finish)
    throw new InputError(
      `Only an evolution has a test to go on to. \`pawl cancel ${id}\` ends this run.`,
    );
  if (kind === "qa" && request.rounds !== undefined) throw new InputError("QA has no rounds.");
  const budget = request.budget ?? {};
  requirePrices(config, budget);
  if (pause?.by === "budget" && !request.finish && Object.values(budget).every((limit) => !limit)) {
    const orFinish = kind === "evolution" ? ", or go to the final test with --finish" : "";
    throw new InputError(
      `Run ${id} is paused because ${pause.reason}. Raise it with --episodes, --tokens, --usd or --hours${orFinish}.`,
    );
  }
  requireRoom(id, state, budget, request.finish ? reservedEpisodes : 0);
  const backend = await wake(context);
  // Without a worker, the update would fail after a minute without saying why.
  const obstacle = backend.obstacleTo(kind);
  if (obstacle) throw new Error(`Run ${id} first needs ${obstacle}.`);
  await carryOn(context, backend, id, { replaceVariables: !keepKeys });
  await (await workflowOf(backend, id)).update(RESUME_UPDATE, request);
  return queryStatus(context, id);
}

/** Finishing cannot be undone, so it is refused unless the final test's episodes are covered. */
function requireRoom(
  id: string,
  { spent, budget }: RunState,
  totals: Budget,
  testEpisodes: number,
): void {
  for (const unit of budgetSchema.keyof().options) {
    const used = spent[unit] ?? 0;
    if ((totals[unit] ?? Infinity) > used) continue;
    throw new InputError(
      `--${unit} is the new total, and run ${id} has spent ${+used.toFixed(3)} already.`,
    );
  }
  const needed = spent.episodes + testEpisodes;
  if (testEpisodes > 0 && (totals.episodes ?? budget.episodes ?? Infinity) < needed) {
    throw new InputError(
      `The final test takes ${testEpisodes} episodes. Add --episodes ${needed}.`,
    );
  }
}

export async function cancelRun(context: ClientContext, id: string): Promise<RunStatus> {
  const { runs } = context.store;
  if ((await runs.conclusion(id))?.state === "cancelled") return queryStatus(context, id);
  await requireOpen(context, id);
  // The flag stops spending at once; a cancellation reaches an episode only with a heartbeat.
  await runs.pause(id, CANCELLING, { replace: true });
  const backend = await wake(context);
  await (await workflowOf(backend, id)).cancel();
  const obstacle = backend.obstacleTo((await runs.spec(id)).kind);
  if (obstacle) {
    context.emit({ kind: "notice", text: `Run ${id} ends as soon as there is ${obstacle}.` });
    return queryStatus(context, id);
  }
  const status = await waitForRun(context, id, {});
  if (status.state !== "cancelled")
    context.emit({ kind: "notice", text: `Run ${id} ended before it could be cancelled.` });
  return status;
}
