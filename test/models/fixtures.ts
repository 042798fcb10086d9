import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Message, ToolCall, ToolSpec } from "../../src/domain/messages.js";
import { type ModelSettings, modelSettingsSchema } from "../../src/domain/model-settings.js";
import { ModelError, type ModelRequest } from "../../src/models/model.js";
import { createModel } from "../../src/models/providers.js";
import { type ModelHandler, startModelServer } from "../support/model-server.js";

export const BASH: ToolSpec = {
  name: "bash",
  description: "Runs a command.",
  parameters: {
    type: "object",
    properties: { command: { type: "string" } },
    required: ["command"],
  },
};
export const SUBMIT: ToolSpec = {
  name: "submit",
  description: "Ends the task.",
  parameters: { type: "object", properties: {} },
};

export const system = (content: string): Message => ({ role: "system", content });
export const user = (content: string): Message => ({ role: "user", content });
export const assistant = (content: string, ...toolCalls: ToolCall[]): Message => ({
  role: "assistant",
  content,
  toolCalls,
});
export const result = (callId: string, content: string): Message => ({
  role: "tool",
  callId,
  name: "bash",
  content,
});
export const bash = (id: string, command: string): ToolCall => ({
  id,
  name: "bash",
  args: { command },
});

export const REQUEST: ModelRequest = {
  messages: [system("Be brief."), user("List the files.")],
  tools: [BASH, SUBMIT],
  seed: 7,
};

export function modelAt(baseUrl: string, settings: Partial<ModelSettings> = {}, key?: string) {
  const parsed = modelSettingsSchema.parse({
    model: "openai-compatible/org/tiny",
    baseUrl,
    ...(key && { apiKeyEnv: "MINE" }),
    ...settings,
  });
  return createModel(parsed, { MINE: key });
}

export async function scripted(handler: ModelHandler, settings?: Partial<ModelSettings>) {
  const server = await startModelServer(handler);
  onTestFinished(server.close);
  return { server, model: modelAt(server.baseUrl, settings) };
}

/** Returns the base URL of a server that lasts as long as the test. */
export async function listen(listener: RequestListener, host = "127.0.0.1"): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, host), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://${host}:${(server.address() as AddressInfo).port}/v1`;
}

type Seen = {
  url?: string;
  headers: IncomingHttpHeaders;
  body: Record<string, unknown>;
  port?: number;
};

/** Gives one reply to any request, and keeps what it was sent. */
export async function recording(reply: unknown, host?: string) {
  const seen: Seen[] = [];
  const baseUrl = await listen(async (request, response) => {
    const { url, headers, socket } = request;
    seen.push({
      url,
      headers,
      port: socket.remotePort,
      body: (await json(request)) as Seen["body"],
    });
    response.end(JSON.stringify(reply));
  }, host);
  return { baseUrl, seen };
}

export async function failureOf(call: Promise<unknown>): Promise<ModelError> {
  const outcome = await call.catch((error: unknown) => error);
  if (outcome instanceof ModelError) return outcome;
  throw new Error(`expected a ModelError, got ${outcome}`);
}
