import { Investigation } from "../diagnosis/attribute.js";
import { type Audit, auditTraining, renderAudit, traceModes } from "../diagnosis/audit.js";
import { describeAttribution } from "../diagnosis/findings.js";
import { replayEpisode, type Subject } from "../diagnosis/replayer.js";
import { findPassing, openSubject } from "../diagnosis/subject.js";
import { renderFriction, surveyEpisodes } from "../diagnosis/survey.js";
import { repeatsSchema } from "../domain/config.js";
import {
  type Attribution,
  type Perturbation,
  perturbationSchema,
  type ReplayReport,
  type Survey,
} from "../domain/diagnosis.js";
import type { Entry } from "../domain/journal.js";
import { measuredEdits } from "../domain/measured-edits.js";
import type { BenchOptions } from "../grading/task-bench.js";
import { createSandboxProvider } from "../sandbox/providers.js";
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
  const passing = await findPassing(context.store, await requireEpisode(context.store, id));
  const found = await new Investigation(await subjectFor(context, id), { passing })[depth]();
  return { ...found, report: describeAttribution(found, "full").join("\n") };
}

/** An evolution's audit is of its training sweeps. Any other run is surveyed whole, as one sweep. */
export async function auditRun(context: ClientContext, id: string): Promise<RunAudit> {
  const { store } = context;
  const { kind } = await store.runs.spec(id);
  const rounds = await store.runs.rounds(id);
  let audit: Audit;
  if (kind === "evolution") {
    audit = await auditTraining(new TrainingView(store, id, await store.runs.tasks(id)), rounds);
  } else {
    const survey = await surveyRun(context, id);
    audit = { modes: traceModes([{ round: 1, survey }]), predictions: [], latest: survey };
  }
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

async function surveyRun({ store }: ClientContext, id: string): Promise<Survey> {
  const tasks = await store.runs.tasks(id);
  const episodes = (await store.episodes.list(id)).map((episode) => ({
    ...episode,
    taskId: tasks[episode.task]?.id ?? "",
    journal: (): Promise<Entry[]> => store.episodes.journal(episode),
  }));
  return surveyEpisodes(episodes);
}
