import { type EpisodeSetup, playEpisode } from "../agent/episode.js";
import { DivergedError } from "../agent/journal.js";
import type { OutsideAgent } from "../domain/agent-settings.js";
import type { Grade } from "../domain/episode.js";
import { Forwarder } from "../models/forwarder.js";
import { tokensIn } from "../models/metering.js";
import { CannotGoOnError, ImpatientAgentError } from "../outside/errors.js";
import { openRecord } from "../outside/record.js";
import { type SessionOptions, withSession } from "../outside/session.js";
import { atItsVersion } from "../outside/version.js";
import type { Gate } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** Takes an outside agent's episode from wherever its record ends to a grade. */
export async function playOutside(
  run: RunContext,
  gate: Gate,
  agent: OutsideAgent,
  setup: EpisodeSetup,
): Promise<Grade> {
  const { store, claim, bench, seedKey, limits } = setup;
  if (claim.episode.work?.changes) return playEpisode(setup);

  const { executor } = run.spec.config;
  const taskSeconds = bench.task.agent.timeoutSeconds ?? Infinity;
  try {
    const options: SessionOptions = {
      ...(await openRecord(claim, await store.episodes.journal(claim.episode))),
      agent: await atItsVersion(agent),
      harness: await run.files(claim.episode.harness),
      ruleOrder: run.spec.ruleOrder,
      instruction: bench.task.instruction,
      model: executor.model,
      forwarder: new Forwarder(executor, run.modelEnvironment),
      seedKey,
      limits: { ...limits, timeoutSeconds: Math.min(limits.timeoutSeconds, taskSeconds) },
      commandTimeoutSeconds: limits.commandTimeoutSeconds,
      pay: (call, { body }) => gate.pay("executor", executor, call, tokensIn(JSON.stringify(body))),
    };
    return await withSession(options, (outside) => playEpisode({ ...setup, outside }));
  } catch (error) {
    const startsAnew = error instanceof ImpatientAgentError || error instanceof CannotGoOnError;
    throw startsAnew ? new DivergedError(error.message) : error;
  }
}
