import { type EpisodeSetup, playEpisode } from "../agent/episode.js";
import { DivergedError } from "../agent/journal.js";
import { outsideAgentOf } from "../domain/agent-settings.js";
import type { Outcome } from "../domain/comparison.js";
import { type EpisodeKey, type Grade, ungraded } from "../domain/episode.js";
import { messageOf } from "../domain/errors.js";
import { TaskBench } from "../grading/task-bench.js";
import { canFork } from "../harness/load.js";
import { ModelError } from "../models/model.js";
import { SandboxUnavailableError, StateLostError } from "../sandbox/sandbox.js";
import { type Claim, type Episode, SupersededError } from "../store/episodes.js";
import { isStoreFailure } from "../store/errors.js";
import { stageProblem } from "./build.js";
import { type Gate, PausedError, throughGate } from "./gate.js";
import { playOutside } from "./outside-episode.js";
import { gradingOptions } from "./panel.js";
import type { RunContext } from "./run-context.js";

const FAILURES_BEFORE_ERROR = 3;
/** Each restart pays for the episode again. */
const MAX_RESTARTS = 8;

/**
 * Runs an episode to its outcome, or goes on with it. An episode that has one costs nothing. It forks
 * from `source` if that has a verdict, the agent is Pawl's own, and the two harnesses allow it.
 */
export async function runEpisode(
  run: RunContext,
  key: EpisodeKey,
  source: Episode | undefined,
  signal: AbortSignal,
): Promise<Outcome | "paused"> {
  const { identity, seedKey } = run.identify("executor", key);
  const finished = (await run.store.episodes.findByKey(identity))?.grade;
  if (finished) return finished.outcome;

  return throughGate(run, identity, signal, async (gate) => {
    const claim = await gate.claim(identity);
    while (!claim.episode.grade) {
      try {
        await claim.finish(await play(run, gate, claim, { seedKey, source }, signal));
      } catch (error) {
        signal.throwIfAborted();
        await recover(error, gate, claim);
      }
    }
    return claim.episode.grade.outcome;
  });
}

async function play(
  run: RunContext,
  gate: Gate,
  claim: Claim,
  { seedKey, source }: { seedKey: string; source: Episode | undefined },
  signal: AbortSignal,
): Promise<Grade> {
  const { store } = run;
  const { executor, sandbox } = run.spec.config;
  const position = claim.episode.task;
  const { task, plan, uploads } = await (run.spec.build
    ? stageProblem(run, position)
    : run.problem(position));
  const bench = new TaskBench(task, await gradingOptions(run, gate, run.tasks[position], signal));
  const { maxTurns, maxEpisodeTokens: maxTokens, timeoutSeconds } = executor;
  const harness = await run.harness(claim.episode.harness);
  const outside = outsideAgentOf(executor.agent);
  const hasVerdict = !outside && source?.grade && source.grade.outcome !== "error";
  const origin = hasVerdict
    ? { episode: source, harness: await run.harness(source.harness) }
    : undefined;
  const setup: EpisodeSetup = {
    store,
    claim,
    bench,
    seedKey,
    plan,
    uploads,
    harness,
    source: origin && canFork(origin.harness, harness) ? origin : undefined,
    model: gate.paidModel("executor", executor),
    limits: {
      maxTurns,
      maxTokens,
      timeoutSeconds,
      commandTimeoutSeconds: sandbox.commandTimeoutSeconds,
    },
  };
  return outside ? playOutside(run, gate, outside, setup) : playEpisode(setup);
}

/** A broken system is not a failed task: wait for it, try again, and in the end say `error`. */
export async function recover(error: unknown, gate: Gate, claim: Claim): Promise<void> {
  if (error instanceof PausedError || error instanceof SupersededError || isStoreFailure(error))
    throw error;
  if (error instanceof DivergedError || error instanceof StateLostError) {
    if (claim.episode.generation < MAX_RESTARTS) return claim.restart(error.message);
    return claim.finish(
      ungraded("error", `given up after ${MAX_RESTARTS} restarts: ${error.message}`),
    );
  }
  if (error instanceof SandboxUnavailableError)
    return gate.waitFor(`the sandbox: ${error.message}`);

  await gate.checkMachine();
  await claim.countFailure();
  // The model layer has already retried whatever can be retried.
  if (error instanceof ModelError || claim.episode.failures >= FAILURES_BEFORE_ERROR) {
    await claim.finish(ungraded("error", messageOf(error)));
  }
}
