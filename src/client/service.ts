import { ensureService, type Service } from "../service/control.js";
import { pickVariables } from "../system/environment.js";
import type { Session } from "./session.js";
import type { RunWorkflow } from "./temporal.js";

/** The Temporal client takes a quarter of a second to load, and many commands do without it. */
export async function workflowOf(service: Service, run: string): Promise<RunWorkflow> {
  return new (await import("./temporal.js")).RunWorkflow(service.temporal, run);
}

/** Starts the local service if it is down, and sees that every unfinished run carries on. */
export async function wake(
  session: Session,
  options: { persistent?: boolean } = {},
): Promise<Service> {
  const onNotice = (text: string): void => session.emit({ kind: "notice", text });
  const service = await ensureService(session.home, { ...options, onNotice });
  await carryAllOn(session, service);
  return service;
}

export async function carryAllOn(session: Session, service: Service): Promise<void> {
  for (const { id, concluded } of await session.store.runs.list()) {
    if (!concluded) await carryOn(session, service, id, { replaceVariables: false });
  }
}

/** Hands the service the run's keys, if this process has them, and starts its workflow if need be. */
export async function carryOn(
  { store, environment }: Session,
  service: Service,
  run: string,
  { replaceVariables }: { replaceVariables: boolean },
): Promise<void> {
  const names = (await store.runs.spec(run)).variables;
  const variables = pickVariables(names, environment);
  if (names.length > 0 && Object.keys(variables).length === names.length) {
    await service.provideVariables(run, variables, { replace: replaceVariables });
  }
  await (await workflowOf(service, run)).ensureStarted(store);
}
