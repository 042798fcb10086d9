import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { chatRequestSchema } from "./chat.js";
import { complete, loadModels, type SimulatedModel } from "./completion.js";

export type ServerOptions = {
  port?: number;
  latencyMs?: number;
  /** By default, the demo's. */
  models?: Map<string, SimulatedModel>;
  /** Called as each request arrives. */
  onRequest?: () => void;
};

/** More requests than distinct pairs of model and seed means that a reply was bought twice. */
export type Stats = { requests: number; distinct: number };

export type SimulatedModels = {
  /** Ends in `/v1`. */
  baseUrl: string;
  port: number;
  stats(): Stats;
  close(): Promise<void>;
};

type Answer = { status: number; body: unknown };

export async function startSimulatedModels(options: ServerOptions = {}): Promise<SimulatedModels> {
  const models = options.models ?? loadModels();
  const seen = new Set<string>();
  let requests = 0;
  const stats = (): Stats => ({ requests, distinct: seen.size });

  async function chat(request: IncomingMessage): Promise<Answer> {
    const parsed = chatRequestSchema.safeParse(await json(request).catch(() => undefined));
    if (!parsed.success) return refusal(400, z.prettifyError(parsed.error));
    const { model: name, seed } = parsed.data;
    const model = models.get(name);
    if (!model) return refusal(404, `The models are ${[...models.keys()].join(" and ")}.`);

    const body = complete(model, parsed.data);
    if (options.latencyMs) await sleep(options.latencyMs);
    requests += 1;
    seen.add(`${name} ${seed}`);
    return { status: 200, body };
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    const route = `${request.method} ${request.url?.split("?")[0]}`;
    if (route === "POST /v1/chat/completions") return chat(request);
    if (route === "GET /stats") return { status: 200, body: stats() };
    if (route !== "GET /v1/models") return refusal(404, `Nothing answers ${route}.`);
    const data = [...models.keys()].map((id) => ({ id, object: "model", owned_by: "pawl-demo" }));
    return { status: 200, body: { object: "list", data } };
  }

  // Clients close idle connections. If the server did, a request could race it and be lost.
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    options.onRequest?.();
    const { status, body } = await answer(request).catch((error) => refusal(500, String(error)));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    port,
    stats,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function refusal(status: number, message: string): Answer {
  const type = status < 500 ? "invalid_request_error" : "server_error";
  return { status, body: { error: { message, type } } };
}
