import type { Connection } from "@temporalio/client";
import { messageOf } from "../domain/errors.js";
import type { TemporalAccess } from "./shared.js";

const CALL_TIMEOUT_MS = 2000;
const RETENTION = "365 days";

/** Why the server does not serve the target's namespace, or nothing if it does. */
export function namespaceProblem(target: TemporalAccess): Promise<string | undefined> {
  const { address, namespace } = target;
  return callOnce(target, (service) => service.describeNamespace({ namespace })).then(
    () => undefined,
    (error: unknown) =>
      `Temporal at ${address} does not serve the namespace ${namespace}: ${messageOf(error)}`,
  );
}

/** The development server would forget a closed workflow after a day. */
export async function extendRetention(target: TemporalAccess): Promise<void> {
  const { msToTs } = await import("@temporalio/common");
  const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
  const { namespace } = target;
  await callOnce(target, (service) => service.updateNamespace({ namespace, config }));
}

/** Uses a new connection and no retries: gRPC would back off for a second after one refusal. */
async function callOnce(
  target: TemporalAccess,
  call: (service: Connection["workflowService"]) => Promise<unknown>,
): Promise<void> {
  // Loaded late, so that both children are already starting while it loads.
  const { connectLazily } = await import("./temporal-connection.js");
  const connection = connectLazily(target, { interceptors: [] });
  try {
    await connection.withDeadline(Date.now() + CALL_TIMEOUT_MS, () =>
      call(connection.workflowService),
    );
  } finally {
    await connection.close();
  }
}
