/** Runs in Temporal's network, and joins it to the connections that the supervisor hands over. */
import { connect, Socket } from "node:net";
import { pipeline } from "node:stream";
import { LOOPBACK } from "./protocol.js";

const [port = 0, temporalPid] = process.argv.slice(2).map(Number);

process.on("disconnect", () => process.exit(0));
process.on("message", (_, client) => {
  if (!(client instanceof Socket)) return;
  const server = connect({ host: LOOPBACK, port, noDelay: true });
  pipeline(client, server, client, () => {
    client.destroy();
    server.destroy();
  });
});
// A wrapper may stand between the supervisor and Temporal, and has another pid then.
process.send?.(temporalPid);
// The supervisor may have let go while this program was loading.
if (!process.connected) process.exit(0);
