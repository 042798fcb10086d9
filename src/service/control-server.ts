import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf } from "../domain/errors.js";
import {
  type ControlRequest,
  controlRequestSchema,
  type Endpoint,
  endpointSchema,
  LOOPBACK,
  proofOf,
} from "./protocol.js";

export interface ControlServer {
  endpoint: Endpoint;
  close(): void;
}

/** `GET /<challenge>` proves who is listening. `POST /` with the token carries a request. */
export async function serveControl(
  handle: (request: ControlRequest) => Promise<object>,
): Promise<ControlServer> {
  const token = randomBytes(32).toString("hex");

  async function answer(request: IncomingMessage): Promise<[status: number, body: string]> {
    if (request.method === "GET") return [200, proofOf(token, request.url ?? "")];
    if (!bears(request, token)) return [401, "The token is missing or wrong."];
    const parsed = controlRequestSchema.safeParse(await json(request).catch(() => undefined));
    if (!parsed.success) return [400, "The service does not know this request."];
    return [200, JSON.stringify(await handle(parsed.data))];
  }

  const server = createServer((request, response) => {
    answer(request).then(
      ([status, body]) => response.writeHead(status).end(body),
      (error: unknown) => response.writeHead(500).end(messageOf(error)),
    );
  });
  await once(server.listen(0, LOOPBACK), "listening");
  const { port } = endpointSchema.pick({ port: true }).parse(server.address());
  return {
    endpoint: { pid: process.pid, port, token },
    close: () => server.close().closeAllConnections(),
  };
}

function bears(request: IncomingMessage, token: string): boolean {
  const given = Buffer.from(request.headers.authorization ?? "");
  const expected = Buffer.from(`Bearer ${token}`);
  return given.length === expected.length && timingSafeEqual(given, expected);
}
