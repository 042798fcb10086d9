import { randomBytes } from "node:crypto";
import { type Config, type ModelRole, modelRoles } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { firstFew } from "../domain/lists.js";
import { type RunSpec, runIdSchema, splitSizes } from "../domain/run.js";
import type { RejectedTask, Task } from "../domain/task.js";
import { findGiveaways } from "../harness/giveaways.js";
import { sizeOf } from "../harness/layout.js";
import { MIN_CLUSTERS } from "../search/sign-flip.js";
import type { Charge } from "../store/ledger.js";
import type { NewRun } from "../store/runs.js";
import { parseWith } from "../system/validate.js";
import { companionOf } from "./companion.js";
import type { ClientContext } from "./context.js";
import { defaultBudget, estimate } from "./estimate.js";
import { arrangeAroundGrader, openGrader, storeGrader } from "./grader-inputs.js";
import { openOptimizerHarness } from "./harnesses.js";
import {
  checkAgent,
  checkModels,
  connectModel,
  requireExecutor,
  requireModel,
  requireNoServers,
  requirePrices,
} from "./preflight.js";
import { scheduleEvolution } from "./schedule.js";
import { carryOn, requireLocal, wake } from "./service.js";
import { specOf } from "./spec.js";
import { admitForSplits, admitSuite, loadSuite, sandboxKindFor } from "./suite.js";

const LISTED_TASKS = 5;

export type RunRequest = {
  kind: RunSpec["kind"];
  id: string | undefined;
  config: Config;
  harnesses: [HarnessFiles, ...HarnessFiles[]];
  /** Of each task in `eval` and `compare`. */
  repeats?: number;
  forks?: boolean;
  ruleOrder?: string[];
  cautions?: string[];
  needsVerdict?: boolean;
  parts?: RunSpec["parts"];
  experiment?: RunSpec["experiment"];
  qa?: RunSpec["qa"];
};

/** `checks` are what trying its models has cost. */
export type PlannedRun = NewRun & { checks: [ModelRole, Charge][] };

export function newRunId(prefix: string): string {
  return `${prefix}-${randomBytes(3).toString("hex")}`;
}

function taken(id: string): InputError {
  return new InputError(`A run named "${id}" exists. \`pawl wait ${id}\` attaches to it.`);
}

export async function requireFreeId({ store }: ClientContext, id: string): Promise<void> {
  if ((await store.runs.has(id)) || (await store.runs.ofExperiment(id)).length > 0) throw taken(id);
}

export async function startRun(context: ClientContext, request: RunRequest): Promise<string> {
  const planned = await planRun(context, request);
  await launch(context, [planned]);
  return planned.id;
}

/** Creates the runs, and starts their workflows. */
export async function launch(
  context: ClientContext,
  planned: readonly PlannedRun[],
): Promise<void> {
  const { runs } = context.store;
  const bounded = await Promise.all(planned.map((run) => withBudget(context, run)));
  const pairs = bounded.map((run) => ({ run, companion: companionOf(run) }));
  const backend = await wake(context);
  for (const { run, companion } of pairs) {
    if (!(await runs.create(run, ...(companion ? [companion] : [])))) throw taken(run.id);
    for (const [role, charge] of run.checks)
      await runs.charge(role === "qa" && companion ? companion.id : run.id, role, charge);
  }
  for (const { id } of planned) await carryOn(context, backend, id, { replaceVariables: true });
}

async function withBudget(context: ClientContext, run: PlannedRun): Promise<PlannedRun> {
  const budget = await defaultBudget(context, run.spec);
  if (!budget) return run;
  const text = `No budget is set, so ${run.id} gets one from its estimate: it pauses at ${budget.tokens?.toLocaleString("en-US")} tokens.`;
  context.emit({ kind: "notice", text });
  return { ...run, spec: { ...run.spec, config: { ...run.spec.config, budget } } };
}

/** Checks everything that a run needs, cheapest first. */
export async function planRun(context: ClientContext, request: RunRequest): Promise<PlannedRun> {
  const { store } = context;
  const { kind, repeats = 1, forks, ruleOrder, parts, experiment, qa } = request;
  const evolving = kind === "evolution";
  const id = parseWith(runIdSchema, request.id ?? newRunId(evolving ? "run" : kind), "id");
  await requireFreeId(context, id);

  const executor = await requireExecutor(context, request.config, request.harnesses);
  const optimizer = evolving ? requireModel(request.config, "optimizer") : undefined;
  const compares = kind === "compare" || kind === "ablate";
  const grader = await openGrader(
    request.config,
    evolving ? "evolve" : compares ? "measure" : "use",
  );
  const config = {
    ...request.config,
    executor,
    optimizer,
    planner: undefined,
    grader: grader?.settings,
    qa: evolving && request.config.qa,
  };
  requirePrices(config, config.budget);
  const own = optimizer && (await openOptimizerHarness(optimizer.harness));
  for (const [role, settings] of modelRoles(config)) await connectModel(context, role, settings);
  const loaded = await loadSuite(config);
  if (loaded.tasks.some(({ task }) => task.dependencies))
    requireLocal(context, "Mined tasks use dependencies that are installed on this machine alone.");
  if (request.needsVerdict) requireFamilies(loaded.tasks.map(({ task }) => task));
  const graded = grader && (await storeGrader(context, grader, loaded));
  const sandbox = await sandboxKindFor(context, config, loaded);

  const checks = await checkModels(context, config);

  const admit = evolving ? admitForSplits : admitSuite;
  const admitted = await admit(context, loaded, config, { kind: sandbox, reuse: true });
  reportRejections(context, admitted.rejected, admitted.tasks.length);
  if (request.needsVerdict) requireFamilies(admitted.tasks);
  const tasks = evolving
    ? arrangeAroundGrader(admitted.tasks, config, graded?.taught ?? [])
    : admitted.tasks.map((task) => ({ ...task, split: undefined }));

  // The other harnesses of an ablation are the first one less a part.
  const whole = request.harnesses.slice(0, kind === "compare" ? 2 : 1);
  const kept = new Set(tasks.map((task) => task.id));
  const cautions = [
    ...(request.cautions ?? []),
    ...giveawayCautions(
      whole,
      loaded.tasks.flatMap(({ task }) => (kept.has(task.id) ? task : [])),
    ),
  ];
  if (executor.agent !== "builtin" && tasks[0]) {
    await requireNoServers(context, tasks);
    const task = await store.content.getTask(tasks[0].hash);
    const trial = await checkAgent(context, config, { kind: sandbox, task, harnesses: whole });
    for (const charge of trial.charges) checks.push(["executor", charge]);
    cautions.push(...trial.cautions);
  }
  for (const text of cautions) context.emit({ kind: "notice", text });

  const [first, ...others] = await Promise.all(
    request.harnesses.map((files) => store.content.putHarness(files)),
  );

  const initial = { harness: first as string, characters: sizeOf(request.harnesses[0]) };
  const episodes = request.harnesses.length * tasks.length * repeats;
  const { probeBudget, ...schedule } = evolving
    ? scheduleEvolution(config, splitSizes(tasks), initial)
    : { probeBudget: 0, repeats, estimatedEpisodes: episodes, reservedEpisodes: 0 };
  const spec = specOf(
    context,
    {
      ...schedule,
      kind,
      config: { ...config, probeBudget },
      sandbox,
      forks,
      ruleOrder,
      cautions,
      parts,
      experiment,
      grader: graded?.spec,
      optimizerHarness: own && (await store.content.putHarness(own)),
      harnesses: [initial.harness, ...others],
      qa,
      rejected: admitted.rejected,
    },
    request.harnesses,
  );
  context.emit({ kind: "estimate", estimate: await estimate(context, id, spec, tasks) });

  const progress = {
    round: 0,
    rounds: evolving ? config.rounds : 0,
    phase: evolving ? "starting" : qa ? "checking" : "evaluating",
    best: spec.harnesses[0],
  } as const;
  return { id, spec, tasks, progress, checks };
}

function requireFamilies(tasks: readonly { family: string }[]): void {
  const families = new Set(tasks.map(({ family }) => family)).size;
  if (families >= MIN_CLUSTERS) return;
  throw new InputError(
    `This comparison could never reach a verdict, so no episode was run: that takes ${MIN_CLUSTERS} families of tasks, and it has ${families}. Add tasks of other families, or leave out --fail-if to see the scores alone.`,
  );
}

function giveawayCautions(harnesses: readonly HarnessFiles[], tasks: readonly Task[]): string[] {
  const cautions = harnesses
    .flatMap((files) => findGiveaways(files, tasks))
    .map(
      ({ path, tasks: ids }) =>
        `${path} may give away the solution of ${firstFew(ids)}: it holds lines that the reference solution adds.`,
    );
  return [...new Set(cautions)];
}

export function reportRejections(
  context: ClientContext,
  rejected: readonly RejectedTask[],
  admitted: number,
): void {
  const listed = rejected.slice(0, LISTED_TASKS).map(({ id, reason }) => `\n  ${id}: ${reason}`);
  const more = rejected.length > LISTED_TASKS ? "\n  `pawl tasks check PATH` lists them all." : "";
  if (admitted === 0) throw new InputError(`No task was admitted.${listed.join("")}${more}`);
  if (rejected.length === 0) return;
  const text = `Left out ${rejected.length} of ${rejected.length + admitted} tasks:${listed.join("")}${more}`;
  context.emit({ kind: "notice", text });
}
