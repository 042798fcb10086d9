import { describe, expect, it, vi } from "vitest";
import { createModel } from "../../src/models/providers.js";
import { callWithRetries } from "../../src/models/retry.js";
import { bash, failureOf, listen, modelAt, REQUEST, recording } from "./fixtures.js";
import { PROVIDERS } from "./strict/providers.js";
import { startStrictProvider } from "./strict/server.js";

async function strict(name: string, alterEvents) {
  const server = Object.assign(await startStrictProvider(name), { alterEvents });
  return { server, model: createModel(server.settings, server.environment) };
}

const streaming = (text: string) =>
  listen((_request, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).end(text);
  });
const chunk = (delta, finish_reason?) =>
  `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

describe.each(Object.keys(PROVIDERS))("%s", (name) => {
  it("assembles its stream", async () => {
    const { model } = await strict(name, (events) => events);
    expect((await model.complete(REQUEST)).reply).toMatchObject({
      content: "Working.",
      toolCalls: [{ name: "bash", args: { command: "step 1" } }],
      truncated: false,
    });
  });

  it("takes a stream that ends early for a failure, which is charged and retried", async () => {
    let replies = 0;
    const { model } = await strict(name, (events) => (replies++ ? events : events.slice(0, 4)));
    const onCost = vi.fn(async () => {});
    const quiet = { beforeAttempt: async () => {}, onWait: vi.fn(async () => {}) };
    const options = { ...quiet, onCost, delays: { firstMs: 1 } };
    const { reply } = await callWithRetries(model, () => model.complete(REQUEST), options);
    expect([reply.toolCalls.length, replies, onCost.mock.calls.length]).toEqual([1, 2, 1]);
    expect(onCost.mock.calls[0][0].usage.inputTokens).toBeGreaterThan(0);
    expect(quiet.onWait.mock.calls[0][0]).toContain("ended its stream early");
  });
});

const failed = (code, message) => ({
  type: "response.failed",
  response: { error: { code, message } },
});

it.each([
  [
    "anthropic",
    "unavailable",
    { type: "error", error: { type: "overloaded_error", message: "No" } },
  ],
  ["anthropic", "transient", { type: "error", error: { type: "api_error", message: "No" } }],
  ["openai/", "overflow", failed("context_length_exceeded", "No")],
  ["openai/", "rejected", failed("invalid_prompt", "No")],
  ["openai/", "transient", failed("server_error", "No")],
  ["azure", "unavailable", { type: "error", code: "too_many_requests", message: "No" }],
  ["google", "unavailable", { error: { code: 503, message: "No", status: "UNAVAILABLE" } }],
  ["openrouter", "unavailable", { error: { code: 502, message: "No" }, choices: [] }],
  ["openrouter", "transient", { choices: [{ finish_reason: "error", error: { message: "No" } }] }],
  ["bedrock/us", "unavailable", { throttlingException: { message: "No" } }],
  ["bedrock/us", "rejected", { validationException: { message: "No" } }],
  ["bedrock/global", "transient", { modelStreamErrorException: { message: "No" } }],
])("sorts an error event of %s as %s (case %#)", async (prefix, kind, event) => {
  const name = Object.keys(PROVIDERS).find((each) => each.startsWith(prefix));
  const { model } = await strict(name, (events) => [events[0], event]);
  const error = await failureOf(model.complete(REQUEST));
  expect(error).toMatchObject({ kind, message: expect.stringMatching(/: No$/) });
  expect(error.details.cost === undefined).toBe(kind === "overflow");
});

it("reads calls that come whole, with no index or with one for all", async () => {
  const call = (id, command, index?) => ({
    tool_calls: [{ index, id, function: { name: "bash", arguments: JSON.stringify({ command }) } }],
  });
  for (const index of [undefined, 0]) {
    const text = chunk(call("a", "ls", index)) + chunk(call("b", "pwd", index), "tool_calls");
    // With a comment, and without the last blank line
    const model = modelAt(await streaming(`: waiting\n\n${text.trimEnd()}`));
    expect((await model.complete(REQUEST)).reply.toolCalls).toEqual([
      bash("a", "ls"),
      bash("b", "pwd"),
    ]);
  }
});

it.each([
  ["transient", `${chunk({ content: "A" })}data: {"choi\n\n${chunk({}, "stop")}`],
  ["transient", `${chunk({ content: "A" })}data: {"choi`],
  [
    "overflow",
    'error: {"code":400,"message":"the request exceeds the available context size"}\n\n',
  ],
])("sorts as %s a spoilt stream (case %#)", async (kind, text) => {
  expect((await failureOf(modelAt(await streaming(text)).complete(REQUEST))).kind).toBe(kind);
});

it("names a blocked prompt as the cause of a refusal", async () => {
  const blocked = {
    promptFeedback: { blockReason: "SAFETY" },
    usageMetadata: { promptTokenCount: 9 },
  };
  const { model } = await strict("google/gemini-3.8-flash", () => [blocked]);
  expect(await model.complete(REQUEST)).toMatchObject({
    reply: { refusal: "the prompt was blocked: SAFETY" },
    usage: { inputTokens: 9 },
  });
});

it("takes a call that Gemini could not parse for a faulty call, and not for silence", async () => {
  const garbled = { candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] };
  const { model } = await strict("google/gemini-3.8-flash", () => [garbled]);
  expect((await model.complete(REQUEST)).reply.toolCalls).toMatchObject([{ malformed: "" }]);
});

it("returns no thinking that the output limit cut before its signature", async () => {
  const cut = { type: "message_delta", delta: { stop_reason: "max_tokens" }, usage: {} };
  const { model } = await strict("anthropic/claude-sonnet-5-5", (events) => [
    ...events.slice(0, 3),
    cut,
    events.at(-1),
  ]);
  const { reply } = await model.complete(REQUEST);
  expect(reply).toEqual({ content: "", reasoning: "Let m", toolCalls: [], truncated: true });
});

describe("extraBody", () => {
  it("removes a field with null, and turns streaming off", async () => {
    const { baseUrl, seen } = await recording({ choices: [{ message: { content: "Hi" } }] });
    await modelAt(baseUrl, { extraBody: { seed: null, stream: false } }).complete(REQUEST);
    expect(Object.keys(seen[0].body).sort()).toEqual(["max_tokens", "messages", "model", "tools"]);
  });

  it("adds to Gemini's generationConfig", async () => {
    const { baseUrl, seen } = await recording({ candidates: [{ finishReason: "STOP" }] });
    const thinkingConfig = { thinkingLevel: "low" };
    const extraBody = { stream: false, generationConfig: { thinkingConfig, seed: null } };
    await modelAt(baseUrl, { model: "google/gemini-3.8-flash", extraBody }).complete(REQUEST);
    expect(seen[0].url).toBe("/v1/models/gemini-3.8-flash:generateContent");
    expect(seen[0].body.generationConfig).toEqual({ maxOutputTokens: 32_000, thinkingConfig });
  });
});
