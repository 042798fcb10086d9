import { Agent, fetch } from "undici";
import { afterEach, expect, it, vi } from "vitest";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { commandAgent } from "../../src/executors/command.js";
import { DIALECTS } from "../../src/models/dialects.js";
import { Forwarder } from "../../src/models/forwarder.js";
import { apisOf } from "../../src/models/routes.js";
import { Calls } from "../../src/outside/calls.js";
import { ImpatientAgentError } from "../../src/outside/errors.js";
import { openGateway } from "../../src/outside/gateway.js";
import { StepReader } from "../../src/outside/steps.js";
import { startModelServer } from "../support/model-server.js";
import { bash } from "../support/project.js";
import { KEY, startProviderServer } from "./provider-server.js";

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((part) => part.close())));

/** A gateway to a model that calls bash, or says "Done." when it is asked to finish. */
async function connect(provider, pay = (call) => call()) {
  const reply = (request) =>
    JSON.stringify(request.body).includes("finish") ? undefined : bash("ls");
  const server =
    provider === "openai-compatible"
      ? await startModelServer((request) =>
          reply(request) ? { calls: [bash("ls")] } : { content: "Done." },
        )
      : await startProviderServer(reply);
  const baseUrl = server.baseUrl ?? server.settings.baseUrl;
  const settings = modelSettingsSchema.parse({
    model: `${provider}/chosen`,
    baseUrl,
    apiKeyEnv: "KEY",
  });
  const forwarder = new Forwarder(settings, { KEY });
  const charges = [];
  const calls = new Calls(
    {
      forwarder,
      pay: async (call) => ({ ...(await pay(call)), durationMs: 0 }),
      record: async (_entries, charge) => void (charge && charges.push(charge)),
      seedKey: "seed",
      limits: { maxTurns: 9, timeoutSeconds: 600 },
    },
    new StepReader(commandAgent("true"), 1),
  );
  let hungUp = () => false;
  const gateway = await openGateway(forwarder, (request, hasHungUp) => {
    hungUp = hasHungUp;
    return calls.answer(request, hasHungUp);
  });
  opened.push(server, gateway, { close: () => calls.end() });
  const dispatcher = new Agent({ connect: { socketPath: gateway.socketPath } });
  const send = (url, init) => fetch(url, { ...init, dispatcher });
  const post = (body, { path = forwarder.wires[0].route, ...init } = {}) =>
    send(`http://localhost${path}`, { method: "POST", body: JSON.stringify(body), ...init });
  return { server, gateway, calls, charges, send, post, hungUp: () => hungUp() };
}

it.each(["openai-compatible", "anthropic", "openai"])(
  "streams a whole answer as clients of %s read it",
  async (name) => {
    const { send, charges } = await connect(name);
    const settings = { baseURL: "http://localhost/v1", apiKey: "placeholder", fetch: send };
    const sdk = await DIALECTS[apisOf(`${name}/`)[0]].load("another", settings);
    const partsFor = async (text) => {
      const { stream } = await sdk.doStream({
        prompt: [{ role: "user", content: [{ type: "text", text }] }],
      });
      const parts = [];
      for await (const part of stream) parts.push(part);
      expect(parts.filter(({ type }) => type === "error")).toEqual([]);
      return parts;
    };

    expect(await partsFor("work")).toContainEqual(
      expect.objectContaining({ type: "tool-call", toolName: "bash", input: '{"command":"ls"}' }),
    );
    const parts = await partsFor("finish");
    expect(parts).toContainEqual(expect.objectContaining({ type: "text-delta", delta: "Done." }));
    expect(parts.at(-1).usage.inputTokens.total).toBe(charges[1].usage.inputTokens);
  },
);

it("keeps a request to the configured model, and to tools that run in the sandbox", async () => {
  const anthropic = await connect("anthropic");
  const tools = [{ name: "Bash" }, { type: "web_fetch_20250910", name: "web_fetch" }];
  const headers = { "anthropic-beta": "b", "x-api-key": "its own", cookie: "c" };
  await anthropic.post({ model: "dearer", messages: [], tools, mcp_servers: [{}] }, { headers });
  const [request] = anthropic.server.requests;
  expect(request.body).toEqual({ model: "chosen", messages: [], tools: [tools[0]], stream: true });
  expect(request.headers).toMatchObject({ "anthropic-beta": "b", "x-api-key": KEY });
  expect(request.headers.cookie).toBeUndefined();
  expect(anthropic.charges[0].usage).toMatchObject({ inputTokens: 100, cacheReadTokens: 40 });

  const openai = await connect("openai");
  const offered = [{ type: "function" }, { type: "web_search" }];
  const input = [{ type: "additional_tools", tools: offered }];
  await openai.post({ input, tools: offered, store: true, previous_response_id: "r" });
  expect(openai.server.requests[0].body).toEqual({
    model: "chosen",
    input: [{ type: "additional_tools", tools: [offered[0]] }],
    tools: [offered[0]],
    store: false,
    stream: true,
  });
});

it("refuses other routes, other bodies and links, and sends nothing on", async () => {
  const { post, server } = await connect("anthropic");
  const source = { type: "url", url: `${server.settings.baseUrl}/paper.pdf` };
  const linked = { messages: [{ role: "user", content: [{ type: "document", source }] }] };
  expect((await post({}, { path: "/v1/files" })).status).toBe(404);
  expect((await post("text")).status).toBe(400);
  expect((await post(linked)).status).toBe(400);
  expect(server.requests).toEqual([]);
});

it("voids the attempt of a program that does not wait out an outage", async () => {
  const patience = new AbortController();
  const link = await connect("anthropic", async (call) => {
    await call();
    patience.abort();
    await vi.waitUntil(link.hungUp, { timeout: 60_000 });
    return call();
  });
  await link.post({ messages: [] }, { signal: patience.signal }).catch(() => {});
  await link.gateway.settled();
  expect(() => link.calls.throwIfVoid()).toThrow(ImpatientAgentError);
  expect(link.charges).toHaveLength(1);
});
