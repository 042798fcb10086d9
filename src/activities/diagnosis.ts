import { Effects } from "../agent/effects.js";
import { Journal } from "../agent/journal.js";
import { Investigation } from "../diagnosis/attribute.js";
import { renderEpisode } from "../diagnosis/evidence.js";
import { representatives } from "../diagnosis/findings.js";
import { withOutcome } from "../diagnosis/hosts/host.js";
import { HOSTS } from "../diagnosis/hosts/index.js";
import { replayEpisode, type Subject } from "../diagnosis/replayer.js";
import { findPassing, openSubject } from "../diagnosis/subject.js";
import { surveyEpisodes } from "../diagnosis/survey.js";
import type { Assignment, ReplayProbe } from "../domain/candidate.js";
import {
  attributionSchema,
  diagnosisKeys,
  probeResultSchema,
  surveySchema,
} from "../domain/diagnosis.js";
import { messageOf } from "../domain/errors.js";
import { purposes } from "../domain/purpose.js";
import { ModelError } from "../models/model.js";
import { SandboxUnavailableError } from "../sandbox/sandbox.js";
import type { Episode } from "../store/episodes.js";
import { isStoreFailure } from "../store/errors.js";
import { PausedError, throughGate } from "./gate.js";
import { gradingOptions } from "./panel.js";
import type { RunContext } from "./run-context.js";

const MAX_REPLAYS = 120;
const REPEATS = 2;
const ATTEMPTS = 3;

/** The training tasks whose episodes are to be studied by replay, and by the host's model. */
export type DiagnosisPlan = { attribute: number[]; analyse: number[] };

export async function surveySweep(run: RunContext, round: number): Promise<DiagnosisPlan> {
  const { host, attribution } = run.spec.config;
  const sweep = await run.training.episodes(purposes.train(round));
  const survey = await run.store.diagnoses.ensure(
    run.id,
    diagnosisKeys.survey(round),
    surveySchema,
    () => surveyEpisodes(sweep),
  );
  const analysed = withOutcome(sweep, "fail").slice(0, HOSTS[host].analyst?.failures ?? 0);
  return {
    attribute: attribution ? representatives(survey, sweep).map(({ position }) => position) : [],
    analyse: analysed.map(({ position }) => position),
  };
}

/** An episode whose replays keep breaking is left without an attribution, and the run goes on. */
export function attributeEpisode(
  run: RunContext,
  round: number,
  task: number,
  signal: AbortSignal,
): Promise<"done" | "paused"> {
  const key = diagnosisKeys.attribution(round, task);
  return withSubject(run, { key, round, task }, signal, async (subject, episode) => {
    const options = { passing: await findPassing(run.store, episode), maxReplays: MAX_REPLAYS };
    await run.store.diagnoses.ensure(run.id, key, attributionSchema, () =>
      new Investigation(subject, options).attribute(),
    );
  });
}

export function runReplayProbe(
  run: RunContext,
  { round, number, sweptInRound }: Assignment,
  { task, perturbation, number: probe }: ReplayProbe,
  signal: AbortSignal,
): Promise<"done" | "paused"> {
  const key = purposes.probe(round, number, probe);
  return withSubject(run, { key, round: sweptInRound, task }, signal, async (subject) => {
    await run.store.diagnoses.ensure(run.id, key, probeResultSchema, async () => ({
      original: await replayEpisode(subject, perturbation ? 1 : REPEATS),
      changed: perturbation && (await replayEpisode(subject, REPEATS, perturbation)),
    }));
  });
}

/** Has the host's model read one failure. Its answer stays in a journal of its own. */
export function analyseEpisode(
  run: RunContext,
  round: number,
  task: number,
  signal: AbortSignal,
): Promise<"done" | "paused"> {
  const { config } = run.spec;
  const { analyst } = HOSTS[config.host];
  const settings = analyst && config[analyst.model];
  if (!settings) throw new Error(`Run ${run.id} has no analyst.`);
  const { identity, seedKey } = run.identify("analyst", {
    purpose: purposes.analysis(round),
    harness: "",
    task,
    repeat: 0,
  });

  return throughGate(run, identity, signal, async (gate): Promise<"done"> => {
    const claim = await gate.claim(identity);
    const [failure] = await run.training.episodes(purposes.train(round), task);
    if (!failure) return "done";
    const transcript = await renderEpisode(failure, { feedback: config.feedback, reveal: [] });
    const journal = new Journal(await run.store.episodes.journal(claim.episode), claim);
    const effects = new Effects({
      journal,
      seedKey,
      model: gate.paidModel("analyst", settings),
      timeoutSeconds: Infinity,
    });
    await effects.askAside(analyst.prompt(transcript)).catch((error: unknown) => {
      if (!(error instanceof ModelError)) throw error;
    });
    return "done";
  });
}

function withSubject(
  run: RunContext,
  { key, round, task }: { key: string; round: number; task: number },
  signal: AbortSignal,
  study: (subject: Subject, episode: Episode) => Promise<void>,
): Promise<"done" | "paused"> {
  return throughGate(run, { id: key, purpose: key }, signal, async (gate): Promise<"done"> => {
    const [episode] = await run.store.episodes.list(run.id, purposes.train(round), task);
    for (let failures = 0; episode && failures < ATTEMPTS; ) {
      try {
        const options = {
          ...(await gradingOptions(run, gate, run.tasks[task], signal)),
          beforeReplay: (): Promise<unknown> => gate.pass(),
        };
        await study(await openSubject(run.store, episode, run.tasks[task], options), episode);
        break;
      } catch (error) {
        if (signal.aborted || error instanceof PausedError || isStoreFailure(error)) throw error;
        if (!(error instanceof SandboxUnavailableError)) failures += 1;
        await gate.waitFor(`the sandbox: ${messageOf(error)}`);
      }
    }
    return "done";
  });
}
