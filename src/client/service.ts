import { InputError } from "../domain/errors.js";
import { qaOf } from "../domain/qa.js";
import type { WorkerRole } from "../domain/queues.js";
import type { RunSpec } from "../domain/run.js";
import { MACHINE_VARIABLES } from "../models/keys.js";
import { ensureService, findService, type Service } from "../service/control.js";
import { requireTemporal, sharedTemporal, type TemporalAccess } from "../service/shared.js";
import { pickVariables } from "../system/environment.js";
import type { ClientContext } from "./context.js";
import type { RunWorkflow } from "./temporal.js";

/** What runs the workflows: the home's own service, or a shared Temporal and its workers. */
export type Backend = {
  temporal: TemporalAccess;
  /** Why a run of that kind can make no progress now. */
  obstacleTo(kind: RunSpec["kind"]): string | undefined;
  /** Absent in a shared deployment, whose workers have keys of their own. */
  local?: Service;
};

/** The Temporal client takes a quarter of a second to load, and many commands do without it. */
export async function workflowOf({ temporal }: Backend, run: string): Promise<RunWorkflow> {
  return new (await import("./temporal.js")).RunWorkflow(temporal, run);
}

export function backendOf(local: Service): Backend {
  const obstacle = local.ready ? undefined : "the local service, which is starting";
  return { temporal: local.temporal, obstacleTo: () => obstacle, local };
}

/** Starts nothing. Gives nothing if the local service is down. */
export async function findBackend(context: ClientContext): Promise<Backend | undefined> {
  if (context.store.isShared) return sharedBackend(context);
  const service = await findService(context.home);
  return service && backendOf(service);
}

async function sharedBackend({ store, environment }: ClientContext): Promise<Backend> {
  const present = (await store.deployment.workers()).flat();
  return {
    temporal: await sharedTemporal(environment, await store.deployment.taskQueue()),
    obstacleTo(kind): string | undefined {
      const needed: WorkerRole[] = kind === "qa" ? ["qa"] : ["orchestration", "episodes"];
      const missing = needed.filter((role) => !present.includes(role));
      return missing[0] && `a worker for ${missing.join(" and ")}: run \`pawl worker\``;
    },
  };
}

/** Refuses what needs this machine's disk or service, when the workers are on other machines. */
export function requireLocal({ store }: ClientContext, what: string): void {
  if (store.isShared)
    throw new InputError(`${what} Unset PAWL_DATABASE_URL to use the local service.`);
}

/** Starts the local service if it is down, and sees that every unfinished run carries on. */
export async function wake(
  context: ClientContext,
  options: { persistent?: boolean } = {},
): Promise<Backend> {
  const onNotice = (text: string): void => context.emit({ kind: "notice", text });
  const backend = context.store.isShared
    ? await sharedBackend(context)
    : backendOf(await ensureService(context.home, { ...options, onNotice }));
  if (!backend.local) await requireTemporal(backend.temporal);
  await carryAllOn(context, backend);
  return backend;
}

export async function carryAllOn(context: ClientContext, backend: Backend): Promise<void> {
  for (const id of await context.store.runs.active())
    await carryOn(context, backend, id, { replaceVariables: false });
}

/** Hands the service the run's keys, if this process has them, and starts its workflow if need be. */
export async function carryOn(
  { store, environment }: ClientContext,
  backend: Backend,
  run: string,
  { replaceVariables }: { replaceVariables: boolean },
): Promise<void> {
  const { variables: names, qa } = await store.runs.spec(run);
  const variables = pickVariables(names, environment);
  if (Object.keys(variables).length === names.length) {
    // An empty value overrides what the service inherited from the shell that started it.
    const machine = Object.fromEntries(
      MACHINE_VARIABLES.map((name) => [name, environment[name] ?? ""]),
    );
    await backend.local?.provideVariables(
      qa?.subject ?? run,
      { ...machine, ...variables },
      {
        replace: replaceVariables,
      },
    );
  }
  // Its QA goes first, so that the run never signals a workflow that is not there yet.
  if (await store.runs.has(qaOf(run)))
    await (await workflowOf(backend, qaOf(run))).ensureStarted(store);
  await (await workflowOf(backend, run)).ensureStarted(store);
}
