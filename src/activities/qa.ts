/** The activities of QA's own task queue. No other module is given its view of the store. */
import { Workplace } from "../build/workplace.js";
import { modelOf } from "../domain/config.js";
import type { EpisodeKey } from "../domain/episode.js";
import { qaSpecSchema } from "../domain/qa.js";
import type { Progress } from "../domain/run.js";
import { TaskBench } from "../grading/task-bench.js";
import { attendBuild } from "../qa/build.js";
import type { Desk } from "../qa/desk.js";
import { attendEvolution } from "../qa/evolution.js";
import { watchHarness } from "../qa/rechecks.js";
import { converse } from "./conversation.js";
import { PausedError } from "./gate.js";
import { gradeAgain, recordsOf } from "./panel.js";
import type { RunContext } from "./run-context.js";

export type Attended = { progress: Progress; episodes: EpisodeKey[] };

/**
 * Does all that is due, and names the episodes that QA wants next. At its budget it still does what
 * is free; only the user's pause stops that too.
 */
export async function attend(
  run: RunContext,
  before: Progress,
  signal: AbortSignal,
): Promise<Attended> {
  const { runs } = run.store;
  const { subject } = qaSpecSchema.parse(run.spec.qa);
  if ((await runs.state(run.id)).pause?.by === "user") return { progress: before, episodes: [] };

  await runs.setProgress(run.id, { ...before, phase: "checking" });
  const desk = await deskFor(run, signal);
  const wanted = await work(run, desk).catch((error: unknown) => {
    if (!(error instanceof PausedError)) throw error;
    return [];
  });
  const episodes = await affordable(run, wanted);
  const progress: Progress = {
    ...before,
    phase: episodes.length > 0 ? "checking" : subject ? "idle" : "watching",
    anchor: await desk.view.ledger.advance(before.anchor),
  };
  await runs.setProgress(run.id, progress);
  return { progress, episodes };
}

async function work(run: RunContext, desk: Desk): Promise<EpisodeKey[]> {
  const { harnesses, build, qa } = run.spec;
  const { subject, everyMinutes } = qaSpecSchema.parse(qa);
  if (!subject) return watchHarness(desk, harnesses[0], everyMinutes);
  if (!build) return attendEvolution(desk, harnesses[0]);
  await attendBuild(desk, await Workplace.open(subject, build, run.store.content));
  return [];
}

/** Beside a run, QA leaves a gap open rather than pause for episodes. A watch pauses, and says so. */
async function affordable(run: RunContext, wanted: readonly EpisodeKey[]): Promise<EpisodeKey[]> {
  const { pause, budget, spent } = await run.store.runs.state(run.id);
  if (pause) return [];
  let left = run.spec.qa?.subject ? (budget.episodes ?? Infinity) - spent.episodes : Infinity;
  const episodes: EpisodeKey[] = [];
  for (const key of wanted) {
    if (episodes.length === run.spec.config.concurrency) break;
    if ((await run.executorEpisode(key)) || left-- > 0) episodes.push(key);
  }
  return episodes;
}

async function deskFor(run: RunContext, signal: AbortSignal): Promise<Desk> {
  const { config, qa } = run.spec;
  const inUse = (await recordsOf(run).versions()).at(-1);
  return {
    view: run.store.qaView(run.id, qa?.subject ?? run.id),
    tasks: run.tasks,
    lineage: run.lineage,
    commandTimeoutSeconds: config.sandbox.commandTimeoutSeconds,
    graderVersion: inUse?.version ?? 0,
    async bench(task, graded): Promise<TaskBench> {
      const grade = inUse && graded && gradeAgain(run, inUse, graded, signal);
      return new TaskBench(task, { ...(await run.benchOptions(signal)), grade });
    },
    converse:
      modelOf(config, "qa") &&
      ((conversation): Promise<void> => converse(run, "qa", conversation, signal)),
  };
}
