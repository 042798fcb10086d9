import { Agent, fetch } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { DIALECTS } from "../../src/models/dialects.js";
import { Forwarder } from "../../src/models/forwarder.js";
import { apisOf } from "../../src/models/routes.js";
import { Calls } from "../../src/outside/calls.js";
import { openGateway } from "../../src/outside/gateway.js";
import { recording } from "../models/fixtures.js";
import { PROVIDERS } from "../models/strict/providers.js";
import { startStrictProvider } from "../models/strict/server.js";

const GEMINI = "google/gemini-3.8-flash";
const user = (text) => ({ role: "user", content: [{ type: "text", text }] });

async function gatewayTo({ settings, environment = {} }) {
  const forwarder = new Forwarder(settings, environment);
  const charges = [];
  const steps = { expected: [], observed: [] };
  const calls = new Calls(
    {
      forwarder,
      pay: async (call) => ({ ...(await call()), durationMs: 0 }),
      record: async (_entries, charge) => void (charge && charges.push(charge)),
      seedKey: "seed",
      limits: { maxTurns: 9, timeoutSeconds: 600 },
    },
    {
      expect: (asked) => steps.expected.push(...asked),
      observe: (outputs) => steps.observed.push(...outputs) && [],
    },
  );
  const gateway = await openGateway(forwarder, (...call) => calls.answer(...call));
  onTestFinished(() => gateway.close().then(() => calls.clock.stop()));
  const dispatcher = new Agent({ connect: { socketPath: gateway.socketPath } });
  const send = (url, init) => fetch(url, { ...init, dispatcher });
  const post = (path, body) =>
    send(`http://localhost${path}`, { method: "POST", body: JSON.stringify(body) });
  return { calls, charges, steps, send, post };
}

/** The maker's SDK stands for a program that speaks its API, and knows nothing of who serves it. */
async function programFor(model, send) {
  const [api] = apisOf(model);
  const baseURL = `http://localhost/${api === "gemini" ? "v1beta" : "v1"}`;
  const sdk = await DIALECTS[api].load("another", { baseURL, apiKey: "placeholder", fetch: send });
  return async (prompt) => {
    const parts = [];
    const { stream } = await sdk.doStream({ prompt, maxOutputTokens: 1000 });
    for await (const part of stream) parts.push(part);
    expect(parts.filter(({ type }) => type === "error")).toEqual([]);
    return parts;
  };
}

describe.each(Object.keys(PROVIDERS).filter((model) => apisOf(model)[0] !== "converse"))(
  "a program served by %s",
  (model) => {
    it("gets the streamed reply, which is charged and recorded", async () => {
      const { send, charges, steps } = await gatewayTo(await startStrictProvider(model));
      const parts = await (await programFor(model, send))([user("Work.")]);
      const call = parts.find(({ type }) => type === "tool-call");
      expect(steps.expected).toEqual([
        { id: call.toolCallId, name: "bash", args: JSON.parse(call.input) },
      ]);
      expect(steps.expected[0].args).toEqual({ command: "step 1" });
      expect(charges).toMatchObject([{ usage: { inputTokens: 100, outputTokens: 10 } }]);
    });

    it("gets a refusal as it came, which is charged and makes the episode an error", async () => {
      const server = Object.assign(await startStrictProvider(model), { refuses: true });
      const { send, charges, calls } = await gatewayTo(server);
      await (await programFor(model, send))([user("Work.")]);
      expect(calls.refusal.message).toContain(server.provider.refusal);
      expect(charges).toHaveLength(1);
    });
  },
);

it("passes on the details of Claude's refusal", async () => {
  const server = await startStrictProvider("anthropic/claude-sonnet-5-5");
  const { send } = await gatewayTo(Object.assign(server, { refuses: true }));
  const parts = await (await programFor(server.settings.model, send))([user("Work.")]);
  expect(parts.at(-1).providerMetadata.anthropic.stopDetails).toMatchObject({ category: "cyber" });
});

describe("Google's API", () => {
  const task = { role: "user", parts: [{ text: "Work." }] };

  it.each([GEMINI, "vertex/gemini-3.8-flash"])("on %s pairs calls and results", async (model) => {
    const { post, steps } = await gatewayTo(await startStrictProvider(model));
    const ask = async (...contents) =>
      (await (await post("/v1beta/models/another:generateContent", { contents })).json())
        .candidates[0].content;
    const said = await ask(task);
    const { id, name } = said.parts.at(-1).functionCall;
    const result = { functionResponse: { id, name, response: { output: "done" } } };
    const next = await ask(task, said, { role: "user", parts: [result] });
    expect(next.parts.at(-1).functionCall.args).toEqual({ command: "step 2" });
    expect(steps.observed).toEqual([{ callId: steps.expected[0].id, output: "done" }]);
  });

  it("is kept to the sandbox's tools, to inline files and to its one method", async () => {
    const server = await startStrictProvider(GEMINI);
    const { post } = await gatewayTo(server);
    const path = "/v1beta/models/dearer:streamGenerateContent?alt=sse";
    const functionDeclarations = [{ name: "read", parametersJsonSchema: { fileData: {} } }];
    const tools = [{ googleSearch: {} }, { urlContext: {}, functionDeclarations }];
    await post(path, {
      contents: [task],
      tools,
      cachedContent: "c",
      generationConfig: { candidateCount: 8 },
    });
    const linked = { role: "user", parts: [{ fileData: { fileUri: server.settings.baseUrl } }] };
    expect((await post(path, { contents: [linked] })).status).toBe(400);
    expect((await post("/v1beta/models/dearer:countTokens", {})).status).toBe(404);
    expect(server.requests.map(({ sent }) => JSON.parse(sent))).toEqual([
      {
        contents: [task],
        tools: [{ functionDeclarations }],
        generationConfig: { seed: expect.any(Number) },
      },
    ]);
  });
});

it("sends each API that OpenRouter speaks to its own path, without its plug-ins", async () => {
  const { baseUrl, seen } = await recording({ content: [], output: [] });
  const settings = { model: "openrouter/maker/chosen", baseUrl, requestTimeoutSeconds: 600 };
  const { post } = await gatewayTo({ settings });
  for (const path of ["/v1/messages", "/v1/responses"])
    await post(path, { plugins: [{ id: "web" }] });
  expect(seen.map(({ url, body }) => [url, body.model, body.plugins])).toEqual([
    ["/v1/messages", "maker/chosen", undefined],
    ["/v1/responses", "maker/chosen", undefined],
  ]);
});
