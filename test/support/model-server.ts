import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { ACCESS_PROMPT } from "../../src/models/checks.js";

export type WireMessage = {
  role: "system" | "user" | "assistant" | "tool";
  /** Null for an assistant message that holds only calls. */
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
};
export type WireTool = {
  type: "function";
  function: { name: string; description: string; parameters: Record<string, unknown> };
};
export type WireRequest = {
  model: string;
  messages: WireMessage[];
  /** Empty when none is offered. */
  tools: WireTool[];
  seed: number;
  body: Record<string, unknown>;
};

/** `args` given as a string are sent as they are, to script a malformed call. */
export type ScriptedReply = {
  content?: string;
  calls?: { name: string; args: Record<string, unknown> | string }[];
  truncated?: boolean;
};
/** A `body` that is no string is sent as JSON. */
export type RawReply = { status: number; body: unknown; headers?: Record<string, string> };
export type ModelHandler = (
  request: WireRequest,
) => ScriptedReply | RawReply | Promise<ScriptedReply | RawReply>;

export type ModelServer = {
  baseUrl: string;
  port: number;
  /** Every request that reached the handler, the retry loop's probes included. */
  requests: WireRequest[];
  readonly accessChecks: number;
  /** Also drops the requests in flight, as a crash would. */
  close(): Promise<void>;
};

/** An OpenAI-compatible server on loopback. It answers access checks by itself. */
export async function startModelServer(
  handler: ModelHandler,
  options: { port?: number; apiKey?: string } = {},
): Promise<ModelServer> {
  const requests: WireRequest[] = [];
  let accessChecks = 0;

  async function answer(incoming: IncomingMessage): Promise<RawReply> {
    if (incoming.url !== "/v1/chat/completions") return failure(404, "Not Found");
    if (options.apiKey && incoming.headers.authorization !== `Bearer ${options.apiKey}`) {
      return failure(401, "Invalid API Key");
    }
    const body = (await json(incoming)) as Omit<WireRequest, "body">;
    const { model, messages, tools = [], seed } = body;
    const request = { model, messages, tools, seed, body };
    if (tools.length === 0 && messages.length === 1 && messages[0]?.content === ACCESS_PROMPT) {
      accessChecks += 1;
      return completion(request, { content: "OK" });
    }
    requests.push(request);
    const reply = await handler(request);
    return "status" in reply ? reply : completion(request, reply);
  }

  const server = createServer(async (incoming, response) => {
    // A 400 fails the test at once, where a 500 would be waited out as an outage.
    const { status, body, headers } = await answer(incoming).catch((error: unknown) =>
      failure(400, `the test's model handler threw: ${error}`),
    );
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    port,
    requests,
    get accessChecks() {
      return accessChecks;
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function failure(status: number, message: string): RawReply {
  return { status, body: { error: { message, code: status } } };
}

function completion({ model, messages, tools }: WireRequest, reply: ScriptedReply): RawReply {
  const calls = reply.calls?.map(({ name, args }, index) => ({
    id: `call_${messages.length}_${index}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const message = { role: "assistant", content: reply.content ?? null, tool_calls: calls };
  const ending = calls?.length ? "tool_calls" : "stop";
  const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  return {
    status: 200,
    body: {
      object: "chat.completion",
      model,
      choices: [{ index: 0, message, finish_reason: reply.truncated ? "length" : ending }],
      usage: { prompt_tokens: tokensIn({ messages, tools }), completion_tokens: tokensIn(message) },
    },
  };
}
