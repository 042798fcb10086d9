/** Starts the runs that evolve or measure a grader, and run no agent. */
import { resolve } from "node:path";
import { z } from "zod";
import type { Config } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { graderSettingsSchema } from "../domain/grader-settings.js";
import { type RunSpec, runIdSchema } from "../domain/run.js";
import type { Row } from "../graders/item-files.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import {
  itemsOf,
  NO_GRADER,
  type OpenedGrader,
  openGrader,
  readAll,
  storeGrader,
} from "./grader-inputs.js";
import { NO_EXECUTOR } from "./mining.js";
import { checkModels, requirePrices } from "./preflight.js";
import { specOf } from "./spec.js";
import { launch, newRunId, type PlannedRun, reportRejections, requireFreeId } from "./start.js";
import { admitSuite, loadSuite, sandboxKindFor } from "./suite.js";

const MUTANTS = 5;
/** It is never called, so a budget in dollars needs no price for it. */
const FREE_EXECUTOR = { ...NO_EXECUTOR, price: { input: 0, output: 0 } };

export type EvolveOptions = {
  id?: string | undefined;
  /** This grader, instead of the configured one. */
  grader?: string | undefined;
  rounds?: number | undefined;
  /** A run whose outputs join the unlabelled ones. */
  from?: string | undefined;
};

export type CheckOptions = Pick<EvolveOptions, "id" | "grader" | "from"> & {
  /** These labelled outputs, instead of the locked set. */
  labels?: string | undefined;
  /** Measures the tasks' own tests, even if a grader is configured. */
  tests?: boolean | undefined;
  /** For each task, when tests are measured. */
  mutants?: number | undefined;
};

export async function startGraderRun(
  context: ClientContext,
  given: Config,
  need: "evolve" | "measure",
  options: EvolveOptions & CheckOptions & { outputs: Row[] },
): Promise<string> {
  const id = await freeId(context, options.id);
  const file = options.grader ? resolve(options.grader) : given.grader?.file;
  if (!file) throw new InputError(NO_GRADER);
  const { rounds, labels } = options;
  const changes = {
    ...(rounds !== undefined && { rounds }),
    ...(labels && measuredOn(resolve(labels), given)),
  };
  const grader = parseWith(graderSettingsSchema, { ...given.grader, file, ...changes }, "grader");
  const opened = (await openGrader({ ...given, grader }, need)) as OpenedGrader;
  opened.outputs.push(...options.outputs);

  const config = withoutAgents(given, opened.settings);
  requirePrices(config, config.budget);
  const loaded = await loadSuite(config);
  const { spec } = await storeGrader(context, opened, loaded);
  const sandbox = await sandboxKindFor(context, config, loaded);
  const checks = await checkModels(context, { ...config, executor: undefined });
  return begin(context, { id, tasks: [], checks }, { config, sandbox, grader: spec });
}

export async function startTestCheck(
  context: ClientContext,
  given: Config,
  options: CheckOptions,
): Promise<string> {
  const id = await freeId(context, options.id);
  const mutants = parseWith(z.int().min(0).max(100), options.mutants ?? MUTANTS, "mutants");
  const config = withoutAgents(given, undefined);
  const loaded = await loadSuite(config);
  const rows = await readAll(options.labels ? [resolve(options.labels)] : []);
  const labelled = await context.store.content.putJson(await itemsOf(context, rows, loaded));
  const kind = await sandboxKindFor(context, config, loaded);
  const { tasks, rejected } = await admitSuite(context, loaded, config, { kind, reuse: true });
  reportRejections(context, rejected, tasks.length);
  const run = { id, tasks: tasks.map((task) => ({ ...task, split: undefined })), checks: [] };
  return begin(context, run, { config, sandbox: kind, rejected, testCheck: { mutants, labelled } });
}

/** Anchors stay anchors under any flag, so that the report still says that they flatter. */
function measuredOn(labels: string, { grader }: Config): { anchors: string[]; locked: string[] } {
  return grader?.anchors.includes(labels)
    ? { anchors: [labels], locked: [] }
    : { anchors: [], locked: [labels] };
}

async function freeId(context: ClientContext, wanted: string | undefined): Promise<string> {
  const id = parseWith(runIdSchema, wanted ?? newRunId("grader"), "id");
  await requireFreeId(context, id);
  return id;
}

function withoutAgents(config: Config, grader: Config["grader"]): RunSpec["config"] {
  const agents = { executor: FREE_EXECUTOR, optimizer: undefined, planner: undefined };
  return { ...config, ...agents, grader, qa: false, probeBudget: 0 };
}

async function begin(
  context: ClientContext,
  run: Omit<PlannedRun, "spec" | "progress">,
  given: Pick<RunSpec, "config" | "sandbox"> & Partial<RunSpec>,
): Promise<string> {
  const best = await context.store.content.putHarness({});
  const spec = specOf(context, { ...given, kind: "grader", harnesses: [best] });
  const rounds = given.config.grader?.rounds ?? 0;
  const phase = rounds > 0 ? "starting" : "testing";
  await launch(context, [{ ...run, spec, progress: { round: 0, rounds, phase, best } }]);
  return run.id;
}
