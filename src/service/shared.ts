import type { NativeConnectionOptions } from "@temporalio/worker";
import { InputError, messageOf } from "../domain/errors.js";
import { type Environment, pickVariables } from "../system/environment.js";
import type { TemporalTarget } from "./protocol.js";
import { namespaceProblem } from "./temporal-namespace.js";

export type TemporalAccess = TemporalTarget & {
  security?: Pick<NativeConnectionOptions, "tls" | "apiKey" | "metadata">;
};

/** The server that Temporal's own variables and profiles name. */
export async function sharedTemporal(
  environment: Environment,
  taskQueue: string,
): Promise<TemporalAccess> {
  const { loadClientConnectConfig } = await import("@temporalio/envconfig");
  try {
    const overrideEnvVars = pickVariables(Object.keys(environment), environment);
    const { namespace = "default", connectionOptions } = loadClientConnectConfig({
      overrideEnvVars,
    });
    const { address, ...security } = connectionOptions;
    if (!address) throw new Error("set TEMPORAL_ADDRESS, or name a profile in TEMPORAL_PROFILE");
    return { address, namespace, taskQueue, security };
  } catch (error) {
    throw new InputError(`PAWL_DATABASE_URL needs a shared Temporal too: ${messageOf(error)}`);
  }
}

export async function requireTemporal(target: TemporalAccess): Promise<void> {
  const problem = await namespaceProblem(target);
  if (problem) throw new Error(problem);
}
