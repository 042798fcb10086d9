import { Investigation } from "../diagnosis/attribute.js";
import { type Audit, auditTraining, renderAudit, traceModes } from "../diagnosis/audit.js";
import { describeAttribution } from "../diagnosis/findings.js";
import { replayEpisode, type Subject } from "../diagnosis/replayer.js";
import { findPassing, openSubject } from "../diagnosis/subject.js";
import { renderFriction, surveyEpisodes } from "../diagnosis/survey.js";
import { repeatsSchema } from "../domain/config.js";
import {
  type Attribution,
  attributionSchema,
  diagnosisKeys,
  type Perturbation,
  perturbationSchema,
  type ReplayReport,
} from "../domain/diagnosis.js";
import type { Entry } from "../domain/journal.js";
import { measuredEdits } from "../domain/measured-edits.js";
import type { BenchOptions } from "../grading/task-bench.js";
import { createSandboxProvider } from "../sandbox/providers.js";
import type { Episode } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import { TrainingView } from "../store/training-view.js";
import { pickVariables } from "../system/environment.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { requireEpisode } from "./episodes.js";
import { replayGrader } from "./grader-inputs.js";

const REPLAY_REPEATS = 2;

/** `report` says the same in words. */
export type Diagnosed = Attribution & { report: string };
export type RunAudit = Audit & { edits: string[]; report: string };

/** The sandboxes of a run, as this process can open them. */
export async function benchOptionsFor(
  { home, store, environment }: ClientContext,
  run: string,
): Promise<BenchOptions> {
  const { sandbox: kind, config, hidden, docker } = await store.runs.spec(run);
  const settings = config.sandbox;
  const provider = await createSandboxProvider({
    kind,
    settings,
    home,
    hidden,
    environment: { ...docker, ...environment },
  });
  return { provider, settings, allowedVariables: pickVariables(settings.allowEnv, environment) };
}

async function subjectFor(context: ClientContext, id: string): Promise<Subject> {
  const { store } = context;
  const episode = await requireEpisode(store, id);
  const task = (await store.runs.tasks(episode.run))[episode.task];
  const options = await benchOptionsFor(context, episode.run);
  let replays = 0;
  const beforeReplay = async (): Promise<void> =>
    context.emit({ kind: "replay", replays: ++replays });
  return openSubject(store, episode, episode.role === "executor" ? task : undefined, {
    ...options,
    beforeReplay,
    grade: task && (await replayGrader(context, episode.run, task, options)),
  });
}

export async function replay(
  context: ClientContext,
  id: string,
  {
    repeats = REPLAY_REPEATS,
    perturbation,
  }: { repeats?: number | undefined; perturbation?: Perturbation },
): Promise<ReplayReport> {
  const change = perturbation && parseWith(perturbationSchema, perturbation, "perturb");
  return replayEpisode(
    await subjectFor(context, id),
    parseWith(repeatsSchema, repeats, "repeats"),
    change,
  );
}

export async function investigate(
  context: ClientContext,
  id: string,
  depth: "minimize" | "attribute",
): Promise<Diagnosed> {
  const { store } = context;
  const episode = await requireEpisode(store, id);
  const passing = await findPassing(store, episode);
  const found = await new Investigation(await subjectFor(context, id), { passing })[depth]();
  const key = diagnosisKeys.study(depth, episode.id);
  await store.diagnoses.ensure(episode.run, key, attributionSchema, async () => found);
  return { ...found, report: describeAttribution(found, "full").join("\n") };
}

/** An evolution's audit is of its training sweeps. Any other run is surveyed whole, as one sweep. */
export async function auditRun(context: ClientContext, id: string): Promise<RunAudit> {
  const { store } = context;
  const { kind } = await store.runs.spec(id);
  const rounds = await store.runs.rounds(id);
  const audit =
    kind === "evolution"
      ? await auditTraining(new TrainingView(store, id, await store.runs.tasks(id)), rounds)
      : await auditEpisodes(store, id, await store.episodes.list(id));
  const edits = rounds.flatMap(measuredEdits).map(({ line }) => line);
  const modes = audit.latest?.modes.map(
    ({ name, tasks }) => `- ${name} (${tasks.length}): ${tasks.slice(0, 12).join(", ")}`,
  );
  const sections = [
    kind === "evolution" ? [renderAudit(audit)] : ["# Failure modes", ...(modes ?? [])],
    edits.length > 0 ? ["# Edits", ...edits.map((line) => `- ${line}`)] : [],
    audit.latest ? ["# Friction", ...renderFriction(audit.latest)] : [],
  ];
  return {
    ...audit,
    edits,
    report: sections
      .map((lines) => lines.join("\n"))
      .filter(Boolean)
      .join("\n\n"),
  };
}

/** Surveys some of a run's episodes as one sweep. */
export async function auditEpisodes(
  store: Store,
  run: string,
  episodes: readonly Episode[],
): Promise<Audit> {
  const tasks = await store.runs.tasks(run);
  const survey = await surveyEpisodes(
    episodes.map((episode) => ({
      ...episode,
      taskId: tasks[episode.task]?.id ?? "",
      journal: (): Promise<Entry[]> => store.episodes.journal(episode),
    })),
  );
  return { modes: traceModes([{ round: 1, survey }]), predictions: [], latest: survey };
}
