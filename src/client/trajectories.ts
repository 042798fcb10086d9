import { basename, resolve } from "node:path";
import { type Trajectory, toAtif } from "../atif/export.js";
import { readAtif } from "../atif/import.js";
import { gradeActions } from "../diagnosis/replayer.js";
import type { Outcome } from "../domain/comparison.js";
import { type Config, executorSettingsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { hashValue } from "../domain/hash.js";
import { PROVIDERS } from "../domain/model-settings.js";
import { purposes } from "../domain/purpose.js";
import type { RunTask } from "../domain/run.js";
import { stepsOf } from "../domain/trace.js";
import { rubricOf } from "../grading/rubric.js";
import { TaskBench } from "../grading/task-bench.js";
import { loadHarness } from "../harness/load.js";
import type { SandboxKind } from "../sandbox/sandbox.js";
import { VERSION } from "../system/paths.js";
import type { ClientContext } from "./context.js";
import { benchOptionsFor } from "./diagnose.js";
import { requireEpisode } from "./episodes.js";
import { specOf } from "./spec.js";
import { newRunId } from "./start.js";
import { admitSuite, loadSuite, sandboxKindFor } from "./suite.js";

export type Imported = {
  episode: string;
  run: string;
  steps: number;
  /** Of a replay on its task, if one was given. */
  outcome: Outcome | undefined;
  /** Tools whose calls no replay will redo. */
  unreplayable: string[];
};

export async function exportTrajectory({ store }: ClientContext, id: string): Promise<Trajectory> {
  const episode = await requireEpisode(store, id);
  const task = (await store.runs.tasks(episode.run))[episode.task];
  if (episode.role !== "executor" || !task)
    throw new InputError(`Episode ${id} is not an attempt at a task.`);
  const { systemPrompt } = await loadHarness(await store.content.getHarness(episode.harness));
  return toAtif({
    id: episode.id,
    systemPrompt,
    version: VERSION,
    task: task.id,
    harness: episode.harness,
    model: (await store.runs.spec(episode.run)).config.executor.model,
    instruction: (await store.content.getTask(task.hash)).instruction,
    journal: await store.episodes.journal(episode),
    grade: episode.grade,
  });
}

/** Stores a trajectory as the one episode of a run. Given its task, the steps are replayed and graded. */
export async function importTrajectory(
  context: ClientContext,
  file: string,
  config: Config,
  { task: path, taskId }: { task?: string | undefined; taskId?: string | undefined },
): Promise<Imported> {
  const { store } = context;
  const trajectory = await readAtif(resolve(file));
  const { agent, model, journal, unreplayable } = trajectory;
  const { sandbox, task } = path
    ? await admitOne(
        context,
        { ...config, grader: undefined },
        taskId ?? trajectory.task,
        trajectory.instruction,
      )
    : { sandbox: "bubblewrap" as const, task: undefined };

  const run = newRunId("import");
  const harness = await store.content.putHarness({});
  const spec = specOf(context, {
    kind: "import",
    config: {
      ...config,
      executor: executorSettingsSchema.parse({
        model: PROVIDERS.some((name) => model?.startsWith(`${name}/`))
          ? model
          : `openai-compatible/${model ?? agent}`,
      }),
      optimizer: undefined,
      grader: undefined,
      note: `Imported from ${basename(file)}, a trajectory of ${agent}.`,
    },
    sandbox,
    harnesses: [harness],
    estimatedEpisodes: 1,
    variables: [],
  });
  const episode = hashValue([run, purposes.imported]).slice(0, 16);
  // It is finished from the first, so that no service takes it for a run to carry on.
  await store.runs.create({
    id: run,
    spec,
    tasks: task ? [task] : [],
    progress: { round: 0, rounds: 0, phase: "done", best: harness },
    conclusion: { state: "completed", imported: { episode } },
  });
  const claim = await store.episodes.claim({
    id: episode,
    run,
    role: "executor",
    purpose: purposes.imported,
    harness,
    task: 0,
    repeat: 0,
  });
  await claim?.append(0, journal);

  const steps = stepsOf(journal);
  if (!task) return { episode, run, steps: steps.length, outcome: undefined, unreplayable };
  const bench = new TaskBench(
    await store.content.getTask(task.hash),
    await benchOptionsFor(context, run),
  );
  const { grade } = await gradeActions(
    { bench, rubric: await rubricOf(task.grading, store.content), uploads: {} },
    steps,
  );
  await claim?.finish(grade);
  return { episode, run, steps: steps.length, outcome: grade.outcome, unreplayable };
}

async function admitOne(
  context: ClientContext,
  config: Config,
  id: string | undefined,
  instruction: string,
): Promise<{ sandbox: SandboxKind; task: RunTask }> {
  const suite = await loadSuite(config);
  const several = suite.tasks.length > 1;
  const loaded = { ...suite, tasks: suite.tasks.filter(({ task }) => !several || task.id === id) };
  const own = loaded.tasks[0]?.task;
  if (several && !own) {
    throw new InputError(
      `${config.tasks}: it holds ${suite.tasks.length} tasks${id ? `, but no "${id}"` : ""}. Name one with --task-id.`,
    );
  }
  if (own && !instruction.includes(own.instruction.trim())) {
    context.emit({
      kind: "notice",
      text: `The trajectory's instruction is not that of ${own.id}. Is this its task?`,
    });
  }
  const sandbox = await sandboxKindFor(context, config, loaded);
  const lenient = { ...config, admission: "lenient" as const };
  const { tasks, rejected } = await admitSuite(context, loaded, lenient, {
    kind: sandbox,
    reuse: true,
  });
  if (!tasks[0])
    throw new InputError(`${config.tasks}: the task was not admitted: ${rejected[0]?.reason}`);
  return { sandbox, task: tasks[0] };
}
