import { DivergedError, Journal } from "../agent/journal.js";
import type { Assignment, OptimizerStep, TrialProbe } from "../domain/candidate.js";
import { diagnosisKeys } from "../domain/diagnosis.js";
import { NO_TASK, type Purpose } from "../domain/episode.js";
import { type Conduct, conductSchema, trialSchema } from "../domain/optimizer-version.js";
import { purposes } from "../domain/purpose.js";
import type { Candidate } from "../domain/run.js";
import { OUTSIDE_OPTIMIZER, seatCallSchema, seatKeys, seatSchema } from "../domain/seat.js";
import { ModelError } from "../models/model.js";
import { makeCandidate } from "../optimizer/candidate.js";
import { toolUseIn } from "../optimizer/conduct.js";
import { ProbeDesk, ProbeRequested } from "../optimizer/probe-desk.js";
import { CallAwaited, outsideScript } from "../optimizer/seat.js";
import { updateSelf } from "../optimizer/self-update.js";
import { trialObjection } from "../optimizer/trial.js";
import { gatherEvidence, type Sitting, type Study } from "../optimizer/workbench.js";
import { type Sandbox, SandboxUnavailableError } from "../sandbox/sandbox.js";
import { type Gate, throughGate, waitUntil } from "./gate.js";
import type { RunContext } from "./run-context.js";

/** A conversation, and how many of its probes the workflow has run. */
export type Resumption = { assignment: Assignment; answeredProbes: number };

export function advanceCandidate(
  run: RunContext,
  at: Resumption,
  signal: AbortSignal,
): Promise<OptimizerStep<Candidate> | "paused"> {
  const { round, number, optimizer } = at.assignment;
  return advance(run, purposes.candidate(round, number), at, signal, async (study) => {
    const isOutside = study.config.optimizer.model === OUTSIDE_OPTIMIZER;
    const script = isOutside ? await outsideScript(study) : undefined;
    const end = await unlessStuck(makeCandidate(study, await run.files(optimizer.harness), script));
    const stuck = typeof end === "string";
    const conduct: Conduct = {
      version: optimizer.version,
      result: stuck ? "excused" : end.proposed ? "proposed" : "no proposal",
      ...toolUseIn(study.journal.entries),
      ...study.desk.use,
    };
    const key = diagnosisKeys.conduct(round, number);
    await run.store.diagnoses.ensure(run.id, key, conductSchema, async () => conduct);
    if (stuck) return { number, failure: end };
    if (typeof end.made !== "string") return { number, proposal: end.made };
    const cause = end.problem ?? end.ending;
    return { number, failure: `the optimizer ended (${cause}), and ${end.made}` };
  });
}

/** Its end is stored as the next version, whatever came of it. */
export function advanceSelfUpdate(
  run: RunContext,
  at: Resumption,
  signal: AbortSignal,
): Promise<OptimizerStep<"stored"> | "paused"> {
  const { round, optimizer } = at.assignment;
  const { harness } = optimizer;
  const version = round - 1;
  return advance(run, purposes.selfUpdate(version), at, signal, async (study) => {
    const end = await unlessStuck(updateSelf(study, await run.files(harness)));
    await run.store.versions.add(run.id, {
      version,
      parent: optimizer.version,
      ...(typeof end === "string"
        ? { harness, state: "unchanged", reason: end, sentBack: [] }
        : end),
    });
    return "stored" as const;
  });
}

/** Probes cost nothing in a trial: the episodes of the evidence stand in for their results. */
export function runTrial(
  run: RunContext,
  assignment: Assignment,
  { number, harness }: TrialProbe,
  signal: AbortSignal,
): Promise<unknown> {
  const { round, sweptInRound } = assignment;
  const at = { assignment: { ...assignment, number: 1 }, answeredProbes: Infinity };
  const purposeOf = (): Purpose => purposes.train(sweptInRound);
  const key = purposes.probe(round, assignment.number, number);
  return advance(run, purposes.trial(round - 1, number), at, signal, (study) =>
    run.store.diagnoses.ensure(run.id, key, trialSchema, async () => ({
      objection: await unlessStuck(
        trialObjection({ ...study, purposeOf }, await run.files(harness)),
      ),
    })),
  );
}

export function untilCalled(
  run: RunContext,
  assignment: Assignment,
  turn: number,
  signal: AbortSignal,
): Promise<void> {
  const key = seatKeys.call(assignment, turn);
  return waitUntil(
    run,
    `your agent to propose candidate ${assignment.number}, through \`pawl mcp\``,
    async () => (await run.store.diagnoses.find(run.id, key, seatCallSchema)) !== undefined,
    signal,
  );
}

/** Probes have run under this journal's numbering, so a conversation cannot start anew. */
function unlessStuck<End>(conversation: Promise<End>): Promise<End | string> {
  return conversation.catch((error: unknown) => {
    if (!(error instanceof ModelError || error instanceof DivergedError)) throw error;
    return `the optimizer could not go on: ${error.message}`;
  });
}

function advance<End>(
  run: RunContext,
  purpose: Purpose,
  { assignment, answeredProbes }: Resumption,
  signal: AbortSignal,
  converse: (study: Study) => Promise<End>,
): Promise<OptimizerStep<End> | "paused"> {
  const { config } = run.spec;
  const { optimizer } = config;
  if (!optimizer) throw new Error(`Run ${run.id} has no optimizer.`);
  const key = { purpose, harness: assignment.parent.harness, task: NO_TASK, repeat: 0 };
  const { identity, seedKey } = run.identify("optimizer", key);

  return throughGate(run, identity, signal, async (gate): Promise<OptimizerStep<End>> => {
    const claim = await gate.claim(identity);
    const journal = new Journal(await run.store.episodes.journal(claim.episode), claim);
    const sitting: Sitting = {
      assignment,
      journal,
      checkpoints: claim.checkpoints,
      seedKey,
      view: run.training,
      config: { ...config, optimizer },
      desk: new ProbeDesk(config.probeBudget, answeredProbes),
      purposeOf: (probe) => purposes.probe(assignment.round, assignment.number, probe),
      model: gate.paidModel("optimizer", optimizer),
      openSandbox: (uploads) => openSandbox(run, gate, uploads, signal),
    };
    try {
      const end = await converse(await gatherEvidence(sitting));
      await claim.checkpoints.drop();
      return { end };
    } catch (error) {
      if (!(error instanceof ProbeRequested || error instanceof CallAwaited)) throw error;
      // Code that asked for the probe runs again afterwards, and must see the same clock and output.
      await journal.store();
      if (error instanceof ProbeRequested) return { probe: error.probe };
      const { brief, turn } = error;
      await run.store.diagnoses.ensure(run.id, seatKeys.seat(assignment), seatSchema, async () => ({
        brief,
      }));
      return { awaitsTurn: turn };
    }
  });
}

/** Built as the first training task's sandbox is, since that one is known to open here. */
async function openSandbox(
  run: RunContext,
  gate: Gate,
  uploads: Parameters<Sitting["openSandbox"]>[0],
  signal: AbortSignal,
): Promise<Sandbox> {
  const task = await run.store.content.getTask(run.tasks[0]?.hash ?? "");
  for (;;) {
    try {
      const { provider } = await run.benchOptions(signal);
      return await provider.open(task, {
        uploads,
        signal,
        variables: {},
        network: false,
      });
    } catch (error) {
      if (!(error instanceof SandboxUnavailableError)) throw error;
      await gate.waitFor(`the sandbox: ${error.message}`);
    }
  }
}
