import { qaOf } from "../domain/qa.js";
import { ensureService, type Service } from "../service/control.js";
import { pickVariables } from "../system/environment.js";
import type { ClientContext } from "./context.js";
import type { RunWorkflow } from "./temporal.js";

/** The Temporal client takes a quarter of a second to load, and many commands do without it. */
export async function workflowOf(service: Service, run: string): Promise<RunWorkflow> {
  return new (await import("./temporal.js")).RunWorkflow(service.temporal, run);
}

/** Starts the local service if it is down, and sees that every unfinished run carries on. */
export async function wake(
  context: ClientContext,
  options: { persistent?: boolean } = {},
): Promise<Service> {
  const onNotice = (text: string): void => context.emit({ kind: "notice", text });
  const service = await ensureService(context.home, { ...options, onNotice });
  await carryAllOn(context, service);
  return service;
}

export async function carryAllOn(context: ClientContext, service: Service): Promise<void> {
  for (const id of await context.store.runs.active())
    await carryOn(context, service, id, { replaceVariables: false });
}

/** Hands the service the run's keys, if this process has them, and starts its workflow if need be. */
export async function carryOn(
  { store, environment }: ClientContext,
  service: Service,
  run: string,
  { replaceVariables }: { replaceVariables: boolean },
): Promise<void> {
  const { variables: names, qa } = await store.runs.spec(run);
  const variables = pickVariables(names, environment);
  if (names.length > 0 && Object.keys(variables).length === names.length) {
    await service.provideVariables(qa?.subject ?? run, variables, { replace: replaceVariables });
  }
  // Its QA goes first, so that the run never signals a workflow that is not there yet.
  if ((await store.runs.has(qaOf(run))) && !(await store.runs.state(qaOf(run))).concluded)
    await (await workflowOf(service, qaOf(run))).ensureStarted(store);
  await (await workflowOf(service, run)).ensureStarted(store);
}
