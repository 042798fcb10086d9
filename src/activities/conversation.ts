import { Effects } from "../agent/effects.js";
import { DivergedError, Journal } from "../agent/journal.js";
import { runAgent } from "../agent/loop.js";
import { Recorder } from "../agent/recorder.js";
import { modelOf } from "../domain/config.js";
import { NO_TASK } from "../domain/episode.js";
import { PROMPT_FILE } from "../harness/layout.js";
import { ModelError } from "../models/model.js";
import type { Conversation } from "../qa/desk.js";
import { StateLostError } from "../sandbox/sandbox.js";
import { PausedError, throughGate } from "./gate.js";
import type { RunContext } from "./run-context.js";

/**
 * Holds one journaled conversation of the planner or of QA, or goes on with it. A model that cannot
 * answer ends it early, and the caller goes on with what it has. A pause throws `PausedError`.
 */
export async function converse(
  run: RunContext,
  role: "planner" | "qa",
  { purpose, systemPrompt, sandbox, role: roleFor }: Conversation,
  signal: AbortSignal,
): Promise<void> {
  const { config } = run.spec;
  const settings = modelOf(config, role);
  if (!settings) throw new Error(`Run ${run.id} has no model for its ${role}.`);
  const harness = await run.store.content.putHarness({ [PROMPT_FILE]: systemPrompt });
  const { identity, seedKey } = run.identify(role, { purpose, harness, task: NO_TASK, repeat: 0 });

  const end = await throughGate(run, identity, signal, async (gate) => {
    const claim = await gate.claim(identity);
    const journal = new Journal(await run.store.episodes.journal(claim.episode), claim);
    const { commandTimeoutSeconds } = config.sandbox;
    const effects = new Effects({
      journal,
      seedKey,
      model: gate.paidModel(role, settings),
      timeoutSeconds: Infinity,
      ...(sandbox && {
        shell: {
          sandbox,
          commandTimeoutSeconds,
          recorder: new Recorder(sandbox, claim.checkpoints),
        },
      }),
    });
    try {
      await effects.restore();
      await runAgent(roleFor(effects, settings.maxTurns), await run.harness(harness), effects);
    } catch (error) {
      // The activity is tried again, with a fresh sandbox for the new generation.
      if (error instanceof DivergedError || error instanceof StateLostError)
        await claim.restart(error.message);
      if (!(error instanceof ModelError)) throw error;
    }
    if (sandbox) await claim.checkpoints.retire();
  });
  if (end === "paused") throw new PausedError();
}
