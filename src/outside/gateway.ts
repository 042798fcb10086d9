import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { messageOf } from "../domain/errors.js";
import type { ForeignRequest, Forwarder } from "../models/forwarder.js";
import { isObject, type Json, parseJson } from "../models/json.js";
import { ModelError } from "../models/model.js";
import { holdsLink } from "../models/wire/links.js";

/** Anthropic's limit on a request. */
const MAX_BODY_BYTES = 32 * 2 ** 20;
const MAX_CONNECTIONS = 64;

/** Gets the model's answer. What it throws is shown to the program. */
export type Answerer = (request: ForeignRequest, hungUp: () => boolean) => Promise<Json>;

export type Gateway = {
  socketPath: string;
  /** Resolves once the calls that have arrived are dealt with. */
  settled(): Promise<void>;
  close(): Promise<void>;
};

class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Serves one episode. Calls go one at a time, so that none slips past a budget beside another. */
export async function openGateway(forwarder: Forwarder, answer: Answerer): Promise<Gateway> {
  const inTurn = pLimit(1);
  const serve = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const [path = ""] = incoming.url?.split("?") ?? [];
    const wire = forwarder.wires.find(({ serves }) => incoming.method === "POST" && serves(path));
    if (!wire) {
      const routes = forwarder.wires.map(({ route }) => `POST ${route}`).join(", ") || "no route";
      throw new Refusal(404, `For this model, Pawl's gateway serves only ${routes}.`);
    }
    const body = await readRequest(incoming);
    const reply = await answer({ wire, body, headers: incoming.headers }, () => outgoing.destroyed);
    if (wire.wantsStream(path, body)) send(outgoing, 200, "text/event-stream", wire.stream(reply));
    else send(outgoing, 200, "application/json", JSON.stringify(reply));
  };
  const server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    inTurn(serve, incoming, outgoing).catch((error: unknown) => refuse(outgoing, error));
  });
  server.maxConnections = MAX_CONNECTIONS;

  // Not under Pawl's home, since a socket's path is limited to about 100 bytes.
  const directory = await mkdtemp(join(tmpdir(), "pawl-gateway-"));
  const socketPath = join(directory, "socket");
  await once(server.listen(socketPath), "listening");
  // A container's user is not Pawl's. The host's other users are kept out by the directory.
  await chmod(socketPath, 0o666);

  const settled = (): Promise<void> => inTurn(() => {});
  return {
    socketPath,
    settled,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await settled();
      await rm(directory, { recursive: true, force: true });
    },
  };
}

async function readRequest(incoming: IncomingMessage): Promise<Json> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES)
    throw new Refusal(413, `A request is at most ${MAX_BODY_BYTES} bytes.`);
  const body = parseJson(Buffer.concat(chunks).toString());
  if (!isObject(body)) throw new Refusal(400, "The request is not an uncompressed JSON object.");
  if (holdsLink(body)) throw new Refusal(400, "Images and files must be inline, not at a URL.");
  return body;
}

/** In a shape that clients of every API read, and with a status that they do not retry. */
function refuse(outgoing: ServerResponse, cause: unknown): void {
  const overflow = cause instanceof ModelError && cause.kind === "overflow";
  const error = {
    type: "invalid_request_error",
    status: "INVALID_ARGUMENT",
    // Anthropic's words and OpenAI's code, by which a program knows to shorten its conversation.
    message: overflow ? "prompt is too long" : messageOf(cause),
    code: overflow ? "context_length_exceeded" : null,
  };
  const status = cause instanceof Refusal ? cause.status : 400;
  send(outgoing, status, "application/json", JSON.stringify({ type: "error", error }));
}

function send(outgoing: ServerResponse, status: number, type: string, body: string): void {
  outgoing.writeHead(status, { "content-type": type }).end(body);
}
