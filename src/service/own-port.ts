import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { endpointSchema, LOOPBACK } from "./protocol.js";

/** Linux's tables of sockets, and how each writes 127.0.0.1. */
const TABLES = { tcp: "0100007F", tcp6: "0000000000000000FFFF00000100007F" };
/** A table that changes while it is read may leave a row out. */
const LOOKS = 3;

export type OwnPort = { port: number; close(): void };

/** Listens on loopback, and drops other users' connections unread, unless it is open to `anyone`. */
export async function listenForOwner(
  admit: (socket: Socket) => void,
  { anyone }: { anyone: boolean },
): Promise<OwnPort> {
  const server = createServer({ pauseOnConnect: true, noDelay: true }, async (socket) => {
    socket.on("error", () => socket.destroy());
    if (anyone || (await callerOf(socket)) === process.geteuid?.()) admit(socket);
    else socket.destroy();
  });
  await once(server.listen(0, LOOPBACK), "listening");
  const { port } = endpointSchema.pick({ port: true }).parse(server.address());
  return { port, close: () => void server.close() };
}

/** The user who holds the other end, if that is still open. */
async function callerOf(socket: Socket): Promise<number | undefined> {
  const { remoteAddress, remotePort = 0, localPort = 0 } = socket;
  if (remoteAddress !== LOOPBACK) return undefined;
  for (let look = 0; look < LOOKS; look++) {
    for (const [table, host] of Object.entries(TABLES)) {
      const rows = await readFile(`/proc/self/net/${table}`, "latin1").catch(() => "");
      // State 01 is "established". The row of a closed socket names root, whoever had it.
      const ends = `${host}:${hex(remotePort)} ${host}:${hex(localPort)} 01`;
      const uid = new RegExp(`: ${ends} \\S+ \\S+ \\S+ +(\\d+) +\\d+ [1-9]`).exec(rows)?.[1];
      if (uid !== undefined) return Number(uid);
    }
  }
  return undefined;
}

function hex(port: number): string {
  return port.toString(16).toUpperCase().padStart(4, "0");
}
