import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { WORKER_ROLES, workerRoleSchema } from "../domain/queues.js";
import { USUAL_KEYS } from "../models/keys.js";
import { createHome } from "../service/home.js";
import { requireTemporal, sharedTemporal } from "../service/shared.js";
import { PRESENCE_RENEWAL_MS } from "../store/deployment.js";
import { openStore } from "../store/store.js";
import { type Environment, pickVariables } from "../system/environment.js";
import { parseWith } from "../system/validate.js";
import { AMPLE_SLOTS, serve } from "./serve.js";
import { installTelemetry, log } from "./telemetry.js";

const optionsSchema = z.object({
  roles: z.array(workerRoleSchema).min(1).default(WORKER_ROLES),
  slots: z.int().min(1).max(AMPLE_SLOTS).default(16),
});

export type WorkerOptions = z.input<typeof optionsSchema>;

/** Joins a shared Temporal and PostgreSQL, and resolves after SIGINT or SIGTERM. */
export async function joinDeployment(
  home: string,
  env: Environment,
  options: WorkerOptions,
): Promise<void> {
  const { roles: given, slots } = parseWith(optionsSchema, options, "worker");
  const roles = [...new Set(given)];
  if (!env.PAWL_DATABASE_URL) {
    throw new InputError(
      "A worker joins a shared store: set PAWL_DATABASE_URL and TEMPORAL_ADDRESS. On one machine, use `pawl up`.",
    );
  }
  installTelemetry();
  createHome(home);
  const store = openStore(home, env.PAWL_DATABASE_URL, { patient: true });
  const temporal = await sharedTemporal(env, await store.deployment.taskQueue());
  await requireTemporal(temporal);

  // A run names the variables that it wants, and must not be able to name the database's password.
  const keys = pickVariables(env.PAWL_KEYS ? env.PAWL_KEYS.split(/[\s,]+/) : USUAL_KEYS, env);
  const id = randomUUID();
  const announce = (): Promise<void> =>
    store.deployment.announce(id, roles).catch((error: unknown) => log.warn({ err: error }));
  await announce();
  const presence = setInterval(announce, PRESENCE_RENEWAL_MS);
  await serve({
    home,
    store,
    temporal,
    roles,
    slots,
    variablesFor: (_, names) =>
      names.every((name) => name in keys) ? pickVariables(names, keys) : undefined,
    stopRequested: Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]),
  });
  clearInterval(presence);
  await store.deployment.leave(id);
  await store.close();
}
