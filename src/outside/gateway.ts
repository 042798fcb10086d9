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
/** Further requests are not read while those that wait for an answer hold this much. */
const MAX_WAITING_BYTES = 2 * MAX_BODY_BYTES;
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

/** Serves one episode. */
export async function openGateway(forwarder: Forwarder, answer: Answerer): Promise<Gateway> {
  const reading = pLimit(1);
  const serving = new Set<Promise<void>>();
  const waiting = new Map<Promise<unknown>, number>();
  const waitingBytes = (): number => [...waiting.values()].reduce((sum, bytes) => sum + bytes, 0);
  const serve = async (incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> => {
    const [path = ""] = incoming.url?.split("?") ?? [];
    const wire = forwarder.wires.find(({ serves }) => incoming.method === "POST" && serves(path));
    if (!wire) {
      const routes = forwarder.wires.map(({ route }) => `POST ${route}`).join(", ") || "no route";
      throw new Refusal(404, `For this model, Pawl's gateway serves only ${routes}.`);
    }
    const { body, answered } = await reading(async () => {
      while (waitingBytes() > MAX_WAITING_BYTES) await Promise.race(waiting.keys());
      const { body, bytes } = await readRequest(incoming);
      const answered = answer({ wire, body, headers: incoming.headers }, () => outgoing.destroyed);
      const ended: Promise<unknown> = Promise.allSettled([answered]).then(() =>
        waiting.delete(ended),
      );
      waiting.set(ended, bytes);
      return { body, answered };
    });
    const reply = await answered;
    if (wire.wantsStream(path, body)) send(outgoing, 200, "text/event-stream", wire.stream(reply));
    else send(outgoing, 200, "application/json", JSON.stringify(reply));
  };
  const server = createServer({ requestTimeout: 0 }, (incoming, outgoing) => {
    const served = serve(incoming, outgoing)
      .catch((error: unknown) => refuse(outgoing, error))
      .finally(() => serving.delete(served));
    serving.add(served);
  });
  server.maxConnections = MAX_CONNECTIONS;

  // Not under Pawl's home, since a socket's path is limited to about 100 bytes.
  const directory = await mkdtemp(join(tmpdir(), "pawl-gateway-"));
  const socketPath = join(directory, "socket");
  await once(server.listen(socketPath), "listening");
  // A container's user is not Pawl's. The host's other users are kept out by the directory.
  await chmod(socketPath, 0o666);

  const settled = async (): Promise<void> => void (await Promise.allSettled(serving));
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

async function readRequest(incoming: IncomingMessage): Promise<{ body: Json; bytes: number }> {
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
  return { body, bytes: size };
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
