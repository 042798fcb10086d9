import { Connection, type ConnectionOptions } from "@temporalio/client";
import { LOOPBACK } from "./protocol.js";
import type { TemporalAccess } from "./shared.js";

export function connectLazily(
  { address, security }: TemporalAccess,
  options: ConnectionOptions = {},
): Connection {
  return Connection.lazy({
    ...security,
    ...options,
    address,
    channelArgs: {
      "grpc.use_local_subchannel_pool": 1,
      // A proxy that is set for the web must not capture a connection to loopback.
      "grpc.enable_http_proxy": address.startsWith(`${LOOPBACK}:`) ? 0 : 1,
    },
  });
}
