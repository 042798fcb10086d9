import type { Connection } from "@temporalio/client";
import { messageOf } from "../domain/errors.js";
import { LOOPBACK, type TemporalTarget } from "./protocol.js";

const CALL_TIMEOUT_MS = 2000;
const RETENTION = "365 days";

/** Why the server does not serve the target's namespace, or nothing if it does. */
export function namespaceProblem({
  address,
  namespace,
}: TemporalTarget): Promise<string | undefined> {
  return callOnce(address, (service) => service.describeNamespace({ namespace })).then(
    () => undefined,
    messageOf,
  );
}

/** The development server would forget a closed workflow after a day. */
export async function extendRetention({ address, namespace }: TemporalTarget): Promise<void> {
  const { msToTs } = await import("@temporalio/common");
  const config = { workflowExecutionRetentionTtl: msToTs(RETENTION) };
  await callOnce(address, (service) => service.updateNamespace({ namespace, config }));
}

/** Uses a new connection and no retries: gRPC would back off for a second after one refusal. */
async function callOnce(
  address: string,
  call: (service: Connection["workflowService"]) => Promise<unknown>,
): Promise<void> {
  // Loaded late, so that both children are already starting while it loads.
  const { Connection } = await import("@temporalio/client");
  const connection = Connection.lazy({
    address,
    interceptors: [],
    channelArgs: {
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": address.startsWith(`${LOOPBACK}:`) ? 0 : 1,
    },
  });
  try {
    await connection.withDeadline(Date.now() + CALL_TIMEOUT_MS, () =>
      call(connection.workflowService),
    );
  } finally {
    await connection.close();
  }
}
