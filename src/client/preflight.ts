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
import { checkAccess } from "../models/checks.js";
import { keyVariable } from "../models/keys.js";
import { type Model, ModelError } from "../models/model.js";
import { createModel } from "../models/providers.js";
import { layoutObjection } from "../outside/layout.js";
import { proveHarnessArrives } from "../outside/preflight.js";
import { locateProgram } from "../outside/program.js";
import { settingsObjection } from "../outside/settings.js";
import { createSandboxProvider } from "../sandbox/providers.js";
import type { SandboxKind } from "../sandbox/sandbox.js";
import type { Charge } from "../store/ledger.js";
import { pickVariables } from "../system/environment.js";
import type { ClientContext } from "./context.js";
import { hiddenPaths } from "./suite.js";

const ACCESS_CHECK_TOKENS = 16;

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
  for (const [role, { price }] of modelRoles(config)) {
    if (budget.usd === undefined || price) continue;
    throw new InputError(
      `A budget in usd needs ${settingOf(role)}.price, such as { input: 3, output: 15 } for a million tokens. A budget in tokens needs no price.`,
    );
  }
}

export async function connectModel(
  context: ClientContext,
  role: ModelRole,
  settings: ModelSettings,
): Promise<Model> {
  const variable = keyVariable(settings);
  const key = variable && context.environment[variable];
  if (variable && !key) {
    throw new InputError(
      `${role}: the environment variable ${variable} is not set. It must hold the key.`,
    );
  }
  return createModel(settings, key);
}

/** One tiny request, so that a wrong key, name or address is refused before the run exists. */
export async function checkModel(
  context: ClientContext,
  role: ModelRole,
  settings: ModelSettings,
): Promise<Charge> {
  const model = await connectModel(context, role, {
    ...settings,
    maxOutputTokens: ACCESS_CHECK_TOKENS,
  });
  return checkAccess(model).catch((error: unknown) => {
    if (!(error instanceof ModelError)) throw error;
    const variable = keyVariable(settings);
    const key = variable ? ` (the key comes from ${variable})` : "";
    throw new InputError(`${role}: ${settings.model} cannot be used${key}: ${error.message}`);
  });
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
  const variable = keyVariable(executor);
  if (variable && config.sandbox.allowEnv.includes(variable)) {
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
): Promise<Charge[]> {
  const { executor, sandbox: settings } = config;
  const agent = outsideAgentOf(executor.agent);
  if (!agent) return [];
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
  const apiKey = environment[keyVariable(executor) ?? ""];
  const charges: Charge[] = [];
  for (const harness of trial.harnesses) {
    charges.push(
      ...(await proveHarnessArrives({ agent, settings: executor, apiKey, harness, bench })),
    );
  }
  return charges;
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
