import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { Config } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { hashValue } from "../domain/hash.js";
import type { RunTask } from "../domain/run.js";
import {
  MAX_TASKS,
  type RejectedTask,
  SPLITS,
  type Split,
  type Task,
  taskLabelsSchema,
} from "../domain/task.js";
import { verifyReference } from "../grading/grade.js";
import { planOf, rubricOf } from "../grading/rubric.js";
import { TaskBench } from "../grading/task-bench.js";
import { createSandboxProvider, resolveSandboxKind } from "../sandbox/providers.js";
import type { SandboxKind } from "../sandbox/sandbox.js";
import { pickVariables } from "../system/environment.js";
import { admit, admitUntested } from "../tasks/admission.js";
import { surveyEquipment } from "../tasks/equipment.js";
import { loadTasks } from "../tasks/load.js";
import { splitTasks } from "../tasks/split.js";
import { splitByDate } from "../tasks/split-by-date.js";
import type { ClientContext } from "./context.js";
import { hiddenPaths, sourcesOf } from "./hidden-paths.js";

const SPOT_CHECKS = 3;
/** Raised when admission learns something new, so that new runs do not reuse what it learnt before. */
const ADMISSION_VERSION = 3;

type SuiteSettings = Pick<Config, "tasks" | "sandbox" | "admission" | "concurrency" | "grader">;

export type Suite<T> = { tasks: T[]; rejected: RejectedTask[] };
export type LoadedTask = { task: Task; split?: Split | undefined };

export async function loadSuite(
  config: Pick<Config, "tasks" | "grader">,
): Promise<Suite<LoadedTask>> {
  const suite: Suite<LoadedTask> = { tasks: [], rejected: [] };
  for (const { path, split } of sourcesOf(config)) {
    const { tasks, rejected } = await loadTasks(path, !config.grader);
    suite.tasks = suite.tasks.concat(tasks.map((task) => ({ task, split })));
    suite.rejected = suite.rejected.concat(rejected);
  }
  if (suite.tasks.length > MAX_TASKS) {
    throw new InputError(
      `tasks: a run takes at most ${MAX_TASKS} tasks, not ${suite.tasks.length}.`,
    );
  }
  return suite;
}

/** Mined tasks use the host's toolchain, so `auto` means bubblewrap for them even beside Docker. */
export function sandboxKindFor(
  { environment }: ClientContext,
  { sandbox }: Pick<Config, "sandbox">,
  { tasks }: Suite<LoadedTask>,
): Promise<SandboxKind> {
  const needsHost = sandbox.kind === "auto" && tasks.some(({ task }) => task.dependencies);
  return resolveSandboxKind(needsHost ? { ...sandbox, kind: "bubblewrap" } : sandbox, environment);
}

/**
 * Stores the tasks and admits them. Earlier admissions are reused only if a few of them still hold,
 * since a machine can lose what a verifier needs.
 */
export async function admitSuite(
  context: ClientContext,
  suite: Suite<LoadedTask>,
  settings: SuiteSettings,
  options: { kind: SandboxKind; reuse: boolean },
): Promise<Suite<RunTask>> {
  const { home, store, environment } = context;
  const { content } = store;
  const { kind } = options;
  const hidden = hiddenPaths(home, settings);
  const provider = await createSandboxProvider({
    kind,
    settings: settings.sandbox,
    home,
    hidden,
    environment,
  });
  await provider.reap();
  const benchOptions = {
    provider,
    settings: settings.sandbox,
    allowedVariables: pickVariables(settings.sandbox.allowEnv, environment),
  };
  const limit = pLimit(Math.min(settings.concurrency, 2 * availableParallelism()));

  const entries = await limit.map(suite.tasks, async ({ task, split }) => {
    const hash = await content.putTask(task);
    const key = hashValue([
      ADMISSION_VERSION,
      hash,
      kind,
      settings.sandbox,
      settings.grader ? "untested" : settings.admission,
    ]);
    const known = options.reuse ? await content.findAdmission(key) : undefined;
    const bench = new TaskBench(task, benchOptions);
    const { id, family } = task;
    const identity = { id, family, ...taskLabelsSchema.parse(task), hash, split };
    return { bench, key, known, identity };
  });
  const checkable = entries.filter(
    ({ known, bench }) => known && !settings.grader && bench.task.files.solution.length > 0,
  );
  const stride = Math.ceil(checkable.length / SPOT_CHECKS);
  const spotChecks = await limit.map(
    checkable.filter((_, index) => index % stride === 0),
    async ({ bench, known }) => {
      if (!known) return true;
      const verdict = await verifyReference(bench, await rubricOf(known, content)).catch(
        () => undefined,
      );
      return verdict?.outcome === "pass";
    },
  );
  const trusted = spotChecks.every(Boolean);

  const total = entries.filter(({ known }) => !(known && trusted)).length;
  let checked = 0;
  const results = await limit.map(
    entries,
    async ({ bench, key, known, identity }): Promise<RunTask | RejectedTask> => {
      if (known && trusted) return { ...identity, grading: known };
      const offered = await surveyEquipment(bench);
      const check = settings.grader ? admitUntested : admit;
      const admission =
        "rejected" in offered ? offered : await check(bench, settings.admission === "strict");
      context.emit({ kind: "admission", checked: ++checked, total });
      if ("rejected" in admission) {
        await content.dropAdmission(key);
        return { id: identity.id, reason: admission.rejected };
      }
      const grading = {
        ...(await planOf(admission.rubric, content)),
        ...("equipment" in offered && { equipment: await content.putJson(offered.equipment) }),
      };
      await content.putAdmission(key, grading);
      return { ...identity, grading };
    },
  );
  return {
    tasks: results.filter((result) => "grading" in result),
    rejected: [...suite.rejected, ...results.filter((result) => "reason" in result)],
  };
}

/** Admits no more tasks than splits of fixed sizes take, since each may cost an image's download. */
export async function admitForSplits(
  context: ClientContext,
  suite: Suite<LoadedTask>,
  config: Config,
  options: { kind: SandboxKind; reuse: boolean },
): Promise<Suite<RunTask>> {
  const { split } = config;
  const usable = suite.tasks.map(({ task }) => task);
  // Missing dates are found before anything is run.
  if (split?.by === "date") splitByDate(usable, split);
  if (split?.unit !== "tasks") return admitSuite(context, suite, config, options);

  const result: Suite<RunTask> = { tasks: [], rejected: [...suite.rejected] };
  for (;;) {
    const admitted = new Set(result.tasks.map(({ id }) => id));
    const rejected = new Set(result.rejected.map(({ id }) => id));
    const left = usable.filter(({ id }) => !rejected.has(id));
    const wanted = Object.values(splitByDate(left, split, result.rejected)).flat();
    const tasks = wanted.filter(({ id }) => !admitted.has(id)).map((task) => ({ task }));
    if (tasks.length === 0) return result;
    const batch = await admitSuite(context, { tasks, rejected: [] }, config, options);
    result.tasks.push(...batch.tasks);
    result.rejected.push(...batch.rejected);
  }
}

export type TaskCheck = {
  admitted: string[];
  rejected: RejectedTask[];
  gradedInPlace: string[];
  /** Nothing would show that their tests were tampered with from inside. */
  withoutControls: string[];
};

export async function checkSuite(
  context: ClientContext,
  settings: SuiteSettings,
): Promise<TaskCheck> {
  const loaded = await loadSuite(settings);
  const kind = await sandboxKindFor(context, settings, loaded);
  const { tasks, rejected } = await admitSuite(context, loaded, settings, { kind, reuse: false });
  const apart = new Set(loaded.tasks.flatMap(({ task }) => (task.verifier.apart ? task.id : [])));
  return {
    admitted: tasks.map(({ id }) => id),
    rejected,
    gradedInPlace: tasks.filter(({ grading }) => grading.mode === "in-place").map(({ id }) => id),
    withoutControls: tasks
      .filter(({ id, grading }) => !grading.controls && !apart.has(id))
      .map(({ id }) => id),
  };
}

/** Orders the tasks by split, dealing them out first unless the user has. */
export function arrangeSplits(tasks: readonly RunTask[], config: Config): RunTask[] {
  if (typeof config.tasks === "string") {
    const { seed, split: sizes } = config;
    const parts = sizes?.by === "date" ? splitByDate(tasks, sizes) : splitTasks(tasks, seed, sizes);
    const dealt = { ...parts, ood: [] as RunTask[], rollback: [] as RunTask[] };
    const byId = (a: RunTask, b: RunTask): number => (a.id < b.id ? -1 : 1);
    return SPLITS.flatMap((split) =>
      dealt[split].toSorted(byId).map((task) => ({ ...task, split })),
    );
  }
  const splitOfHash = new Map<string, Split | undefined>();
  for (const { id, hash, split } of tasks) {
    const other = splitOfHash.get(hash);
    if (other)
      throw new InputError(
        `tasks: "${id}" is in both ${other} and ${split}. Splits must not overlap.`,
      );
    splitOfHash.set(hash, split);
  }
  for (const { path, split } of sourcesOf(config)) {
    if (tasks.some((task) => task.split === split)) continue;
    throw new InputError(`${path}: no ${split} task was admitted. \`pawl tasks check\` says why.`);
  }
  return [...tasks];
}
