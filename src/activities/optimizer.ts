import { Effects } from "../agent/effects.js";
import { DivergedError, Journal } from "../agent/journal.js";
import type { Assignment, OptimizerStep } from "../domain/candidate.js";
import { purposes } from "../domain/purpose.js";
import { ModelError } from "../models/model.js";
import { advanceCandidate } from "../optimizer/candidate.js";
import { throughGate } from "./gate.js";
import type { RunContext } from "./run-context.js";

const NO_TASK = -1;

export function advanceOptimizer(
  run: RunContext,
  assignment: Assignment,
  answeredProbes: number,
  signal: AbortSignal,
): Promise<OptimizerStep | "paused"> {
  const { optimizer } = run.spec.config;
  if (!optimizer) throw new Error(`Run ${run.id} has no optimizer.`);
  const { identity, seedKey } = run.identify("optimizer", {
    purpose: purposes.candidate(assignment.round, assignment.number),
    harness: assignment.parent.harness,
    task: NO_TASK,
    repeat: 0,
  });

  return throughGate(run, identity, signal, async (gate): Promise<OptimizerStep> => {
    const claim = await gate.claim(identity);
    const effects = new Effects({
      journal: new Journal(await run.store.episodes.journal(claim.episode), claim),
      model: gate.paidModel("optimizer", optimizer),
      seedKey,
      timeoutSeconds: Infinity,
    });
    try {
      return await advanceCandidate({
        assignment,
        answeredProbes,
        effects,
        view: run.training,
        config: { ...run.spec.config, optimizer },
      });
    } catch (error) {
      // Its probes have run under this journal's numbering, so the journal cannot start anew.
      if (!(error instanceof ModelError || error instanceof DivergedError)) throw error;
      return { kind: "gave-up", reason: `the optimizer could not go on: ${error.message}` };
    }
  });
}
