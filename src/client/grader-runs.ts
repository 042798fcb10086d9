/** Starts the runs that evolve or measure a grader, and run no agent. */
import { resolve } from "node:path";
import { z } from "zod";
import type { Config } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { graderSettingsSchema } from "../domain/grader-settings.js";
import { type RunSpec, runIdSchema } from "../domain/run.js";
import type { Row } from "../graders/item-files.js";
import { keyVariable } from "../models/keys.js";
import { dockerVariables } from "../sandbox/docker/engine.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { itemsOf, type OpenedGrader, openGrader, readAll, storeGrader } from "./grader-inputs.js";
import { NO_EXECUTOR } from "./mining.js";
import { checkModel, requirePrices } from "./preflight.js";
import { launch, newRunId, type PlannedRun, reportRejections, requireFreeId } from "./start.js";
import { admitSuite, hiddenPaths, loadSuite, sandboxKindFor } from "./suite.js";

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
  if (!file) {
    throw new InputError("grader is missing from the configuration, and this command needs it.");
  }
  const { rounds, labels } = options;
  const changes = {
    ...(rounds !== undefined && { rounds }),
    ...(labels && { locked: resolve(labels), anchors: [] }),
  };
  const grader = parseWith(graderSettingsSchema, { ...given.grader, file, ...changes }, "grader");
  const opened = (await openGrader({ ...given, grader }, need)) as OpenedGrader;
  opened.outputs.push(...options.outputs);

  const config = { ...given, grader: opened.settings };
  const loaded = await loadSuite(config);
  const { spec: items } = await storeGrader(context, opened, loaded);
  const spec = await specOf(context, config, await sandboxKindFor(context, config, loaded));
  requirePrices(spec.config, config.budget);
  const checks: PlannedRun["checks"] = [];
  for (const [role, settings] of opened.models) {
    checks.push([role, await checkModel(context, role, settings)]);
    spec.variables = [...new Set([...spec.variables, keyVariable(settings) ?? []].flat())];
  }
  return begin(context, { id, spec: { ...spec, grader: items }, tasks: [], checks });
}

export async function startTestCheck(
  context: ClientContext,
  given: Config,
  options: CheckOptions,
): Promise<string> {
  const id = await freeId(context, options.id);
  const mutants = parseWith(z.int().min(0).max(100), options.mutants ?? MUTANTS, "mutants");
  const config = { ...given, grader: undefined };
  const loaded = await loadSuite(config);
  const rows = await readAll(options.labels ? [resolve(options.labels)] : []);
  const labelled = await context.store.content.putJson(await itemsOf(context, rows, loaded));
  const kind = await sandboxKindFor(context, config, loaded);
  const { tasks, rejected } = await admitSuite(context, loaded, config, { kind, reuse: true });
  reportRejections(context, rejected, tasks.length);
  const spec = { ...(await specOf(context, config, kind)), rejected };
  return begin(context, {
    id,
    spec: { ...spec, testCheck: { mutants, labelled } },
    tasks: tasks.map((task) => ({ ...task, split: undefined })),
    checks: [],
  });
}

async function freeId(context: ClientContext, wanted: string | undefined): Promise<string> {
  const id = parseWith(runIdSchema, wanted ?? newRunId("grader"), "id");
  await requireFreeId(context, id);
  return id;
}

async function specOf(
  { home, store, environment }: ClientContext,
  config: Config,
  sandbox: RunSpec["sandbox"],
): Promise<RunSpec> {
  return {
    kind: "grader",
    config: { ...config, executor: FREE_EXECUTOR, optimizer: undefined, probeBudget: 0 },
    sandbox,
    docker: sandbox === "docker" ? dockerVariables(environment) : {},
    harnesses: [await store.content.putHarness({})],
    repeats: 1,
    reservedEpisodes: 0,
    estimatedEpisodes: 0,
    variables: config.sandbox.allowEnv.filter((name) => environment[name]),
    hidden: hiddenPaths(home, config),
    rejected: [],
  };
}

async function begin(context: ClientContext, run: Omit<PlannedRun, "progress">): Promise<string> {
  const { config, harnesses } = run.spec;
  const rounds = config.grader?.rounds ?? 0;
  const phase = rounds > 0 ? "starting" : "testing";
  await launch(context, [{ ...run, progress: { round: 0, rounds, phase, best: harnesses[0] } }]);
  return run.id;
}
