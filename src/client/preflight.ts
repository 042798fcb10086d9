import { type Budget, type Config, modelRoles } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { checkAccess } from "../models/checks.js";
import { keyVariable } from "../models/keys.js";
import { type Model, ModelError } from "../models/model.js";
import { createModel } from "../models/providers.js";
import type { Charge } from "../store/ledger.js";
import type { ClientContext } from "./context.js";

const ACCESS_CHECK_TOKENS = 16;

export type Role = "executor" | "optimizer";

export function requireModel<R extends Role>(config: Config, role: R): NonNullable<Config[R]> {
  const settings = config[role];
  if (settings) return settings;
  throw new InputError(
    `${role}.model is missing from the configuration, and this command needs it.`,
  );
}

export function requirePrices(config: Config, budget: Budget): void {
  for (const role of modelRoles(config)) {
    if (budget.usd === undefined || config[role]?.price) continue;
    throw new InputError(
      `A budget in usd needs ${role}.price, such as { input: 3, output: 15 } for a million tokens. A budget in tokens needs no price.`,
    );
  }
}

export async function connectModel(
  context: ClientContext,
  role: Role,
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
  role: Role,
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
