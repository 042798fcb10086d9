import { distance } from "fastest-levenshtein";
import { equipmentOf } from "../agent/task-equipment.js";
import { outsideAgentOf } from "../domain/agent-settings.js";
import {
  type Budget,
  type Config,
  type ModelRole,
  modelRoles,
  settingOf,
} from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import { TaskBench } from "../grading/task-bench.js";
import { layoutObjection } from "../harness/editing.js";
import { checkAccess } from "../models/checks.js";
import { keyVariable, secretVariables, splitModel } from "../models/keys.js";
import { listModels } from "../models/listing.js";
import { type Model, ModelError } from "../models/model.js";
import { hasPrice } from "../models/prices.js";
import { createModel } from "../models/providers.js";
import { proveHarnessArrives } from "../outside/preflight.js";
import { locateProgram } from "../outside/program.js";
import { settingsObjection } from "../outside/settings.js";
import { createSandboxProvider } from "../sandbox/providers.js";
import type { SandboxKind } from "../sandbox/sandbox.js";
import type { Charge } from "../store/ledger.js";
import { pickVariables } from "../system/environment.js";
import type { ClientContext } from "./context.js";
import { hiddenPaths } from "./hidden-paths.js";

const ACCESS_CHECK_TOKENS = 16;
const LISTED_MODELS = 20;

type Executor = NonNullable<Config["executor"]>;

export function requireModel<R extends "executor" | "optimizer">(
  config: Config,
  role: R,
): NonNullable<Config[R]> {
  const settings = config[role];
  if (settings) return settings;
  throw new InputError(
    `${role}.model is missing from the configuration, and this command needs it.`,
  );
}

export function requirePrices(config: Config, budget: Budget): void {
  for (const [role, settings] of modelRoles(config)) {
    if (budget.usd === undefined || hasPrice(settings)) continue;
    throw new InputError(
      `A budget in usd needs ${settingOf(role)}.price, such as { input: 3, output: 15 } for a million tokens: the price table does not have ${settings.model}. A budget in tokens needs no price.`,
    );
  }
}

export async function connectModel(
  context: ClientContext,
  role: ModelRole,
  settings: ModelSettings,
): Promise<Model> {
  const variable = secretVariables(settings).find((name) => !context.environment[name]);
  if (variable) {
    const use = variable === keyVariable(settings) ? "It must hold the key" : "A header names it";
    throw new InputError(`${role}: the environment variable ${variable} is not set. ${use}.`);
  }
  return createModel(settings, context.environment);
}

/** One tiny request, so that a wrong key, name or address is refused before the run exists. */
export async function checkModel(
  context: ClientContext,
  role: ModelRole,
  settings: ModelSettings,
): Promise<Charge> {
  // Anthropic refuses an output limit that is below a budget for thinking.
  const hasBudget = JSON.stringify(settings.extraBody ?? {}).includes("budget_tokens");
  const model = await connectModel(context, role, {
    ...settings,
    maxOutputTokens: hasBudget ? settings.maxOutputTokens : ACCESS_CHECK_TOKENS,
  });
  return checkAccess(model).catch(async (error: unknown) => {
    if (!(error instanceof ModelError)) throw error;
    const variable = keyVariable(settings);
    const key = variable ? ` (the key comes from ${variable})` : "";
    const served = error.details.unknownModel
      ? await listModels(settings, context.environment)
      : [];
    throw new InputError(
      `${role}: ${settings.model} cannot be used${key}: ${error.message}${describeServed(served, settings)}`,
    );
  });
}

/** The nearest names first, since a server may have hundreds. */
function describeServed(served: readonly string[], { model }: ModelSettings): string {
  if (served.length === 0) return "";
  const { name } = splitModel(model);
  const nearest = served.toSorted((one, other) => distance(name, one) - distance(name, other));
  const more = served.length > LISTED_MODELS ? `, and ${served.length - LISTED_MODELS} more` : "";
  return `\nThe server has ${nearest.slice(0, LISTED_MODELS).join(", ")}${more}.`;
}

/** Tries each role's model, once every key is known to be set. Returns what that cost. */
export async function checkModels(
  context: ClientContext,
  config: Config,
): Promise<[ModelRole, Charge][]> {
  const roles = modelRoles(config);
  for (const [role, settings] of roles) await connectModel(context, role, settings);
  const checks: [ModelRole, Charge][] = [];
  for (const [role, settings] of roles)
    checks.push([role, await checkModel(context, role, settings)]);
  return checks;
}

/** The executor's settings with an outside agent's program found, if that agent can run at all. */
export async function requireExecutor(
  { home, environment }: ClientContext,
  config: Config,
  harnesses: readonly HarnessFiles[],
): Promise<Executor> {
  const executor = requireModel(config, "executor");
  const agent = outsideAgentOf(executor.agent);
  if (!agent) return executor;
  const objection =
    settingsObjection(executor, agent) ??
    harnesses.map((files) => layoutObjection(files, agent)).find(Boolean);
  if (objection) throw new InputError(objection);
  const variable = secretVariables(executor).find((name) => config.sandbox.allowEnv.includes(name));
  if (variable) {
    throw new InputError(
      `sandbox.allowEnv: ${variable} holds the key, which the agent may not see.`,
    );
  }
  return { ...executor, agent: await locateProgram(agent, environment, hiddenPaths(home, config)) };
}

/** Runs an outside agent once on each harness, in this task's sandbox. Returns what that cost. */
export async function checkAgent(
  { home, environment }: ClientContext,
  config: Config & { executor: Executor },
  trial: { kind: SandboxKind; task: Task; harnesses: readonly HarnessFiles[] },
): Promise<{ charges: Charge[]; cautions: string[] }> {
  const { executor, sandbox: settings } = config;
  const agent = outsideAgentOf(executor.agent);
  if (!agent) return { charges: [], cautions: [] };
  const hidden = hiddenPaths(home, config);
  const bench = new TaskBench(trial.task, {
    provider: await createSandboxProvider({
      kind: trial.kind,
      settings,
      home,
      hidden,
      environment,
    }),
    settings,
    allowedVariables: pickVariables(settings.allowEnv, environment),
  });
  const charges: Charge[] = [];
  const missing = new Set<string>();
  for (const harness of trial.harnesses) {
    const result = await proveHarnessArrives({
      agent,
      settings: executor,
      environment,
      harness,
      bench,
    });
    charges.push(...result.charges);
    for (const path of result.missing) missing.add(path);
  }
  const cautions = [...missing].map(
    (path) =>
      `In a trial, this version of the program did not send all of ${path} to its model, so a change to it may show nothing.`,
  );
  return { charges, cautions };
}

/** Only the builtin agent is given a task's MCP servers as tools. */
export async function requireNoServers(
  { store }: ClientContext,
  tasks: readonly RunTask[],
): Promise<void> {
  for (const { id, grading } of tasks) {
    if ((await equipmentOf(grading, store.content)).tools.length === 0) continue;
    throw new InputError(`${id}: its mcp_servers need executor.agent: builtin.`);
  }
}
