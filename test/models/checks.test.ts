import { describe, expect, it, onTestFinished } from "vitest";
import { checkAccess, checkContext, checkToolCall } from "../../src/models/checks.js";
import { startModelServer } from "../support/model-server.js";
import { failureOf, listen, modelAt, scripted } from "./fixtures.js";

const answer = (usage?: object) => ({
  status: 200,
  body: { choices: [{ message: { content: "OK" }, finish_reason: "stop" }], usage },
});

describe("checkAccess", () => {
  it("sends one request, and finds a wrong key", async () => {
    const server = await startModelServer(() => ({}), { apiKey: "right" });
    onTestFinished(server.close);
    expect((await checkAccess(modelAt(server.baseUrl, {}, "right"))).reply.content).toBe("OK");
    const error = await failureOf(checkAccess(modelAt(server.baseUrl, {}, "wrong")));
    expect(error.kind).toBe("configuration");
    expect(server.accessChecks).toBe(1);
    expect(server.requests).toEqual([]);
  });

  it.each([
    [503, "unavailable", 3],
    [404, "configuration", 1],
  ])("gives up on a %i as %s after %i requests", async (status, kind, expected) => {
    let requests = 0;
    const baseUrl = await listen((_request, response) => {
      requests += 1;
      response.writeHead(status).end();
    });
    expect((await failureOf(checkAccess(modelAt(baseUrl)))).kind).toBe(kind);
    expect(requests).toBe(expected);
  });
});

describe("checkToolCall", () => {
  it.each([
    [{ calls: [{ name: "bash", args: { command: "echo ready" } }] }, true, "called a tool"],
    [{ content: "<tool_call>" }, false, "--tool-call-parser"],
    [{ calls: [{ name: "bash", args: "{" }] }, false, "faulty call"],
    [{ content: "<think>", truncated: true }, false, "maxOutputTokens"],
    [{ status: 400, body: { error: "tiny does not support tools" } }, false, "toolCalls: text"],
  ])("judges %j", async (reply, ok, detail) => {
    const { model } = await scripted(() => reply);
    expect(await checkToolCall(model)).toEqual({ ok, detail: expect.stringContaining(detail) });
  });

  it("works in text mode", async () => {
    const { model } = await scripted(() => ({ content: "```sh\necho ready\n```" }), {
      toolCalls: "text",
    });
    expect((await checkToolCall(model)).ok).toBe(true);
  });
});

describe("checkContext", () => {
  it.each([
    [{ content: "OK" }, true, "arrived whole"],
    [answer({ prompt_tokens: 7950, completion_tokens: 1 }), true, "7950 tokens"],
    [answer({ prompt_tokens: 4090, completion_tokens: 1 }), false, "OLLAMA_CONTEXT_LENGTH"],
    [answer(), false, "no token counts"],
    [{ status: 400, body: { error: "maximum context length is 4096" } }, false, "--max-model-len"],
  ])("judges case %#", async (reply, ok, detail) => {
    const { model } = await scripted(() => reply);
    expect(await checkContext(model, 8000)).toEqual({
      ok,
      detail: expect.stringContaining(detail),
    });
  });
});
