import { type EpisodeSetup, playEpisode } from "../agent/episode.js";
import { DivergedError } from "../agent/journal.js";
import type { OutsideAgent } from "../domain/agent-settings.js";
import type { Grade } from "../domain/episode.js";
import { Forwarder } from "../models/forwarder.js";
import { tokensIn } from "../models/metering.js";
import { ImpatientAgentError } from "../outside/calls.js";
import { type SessionOptions, withSession } from "../outside/session.js";
import type { Gate } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** A program's memory dies with it, so its episode goes on only from its start or from its grading. */
export async function playOutside(
  run: RunContext,
  gate: Gate,
  agent: OutsideAgent,
  setup: EpisodeSetup,
): Promise<Grade> {
  const { store, claim, bench, seedKey, limits } = setup;
  if (claim.episode.work?.changes) return playEpisode(setup);
  const recorded = await store.episodes.journal(claim.episode);
  if (recorded.some(({ kind }) => kind !== "restart")) {
    throw new DivergedError("the agent was interrupted, and cannot go on from a journal");
  }

  const { executor } = run.spec.config;
  const taskSeconds = bench.task.agent.timeoutSeconds ?? Infinity;
  let sequence = recorded.length;
  const options: SessionOptions = {
    agent,
    harness: await run.files(claim.episode.harness),
    ruleOrder: run.spec.ruleOrder,
    instruction: bench.task.instruction,
    model: executor.model,
    forwarder: new Forwarder(executor, run.modelEnvironment),
    seedKey,
    limits: { ...limits, timeoutSeconds: Math.min(limits.timeoutSeconds, taskSeconds) },
    commandTimeoutSeconds: limits.commandTimeoutSeconds,
    pay: (call, { body }) => gate.pay("executor", executor, call, tokensIn(JSON.stringify(body))),
    async record(entries, charge): Promise<void> {
      await claim.append(sequence, entries, charge);
      sequence += entries.length;
    },
  };
  return withSession(options, (outside) => playEpisode({ ...setup, outside })).catch(
    (error: unknown) => {
      throw error instanceof ImpatientAgentError ? new DivergedError(error.message) : error;
    },
  );
}
