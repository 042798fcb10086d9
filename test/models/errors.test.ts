import { describe, expect, it } from "vitest";
import { retryAfterMs } from "../../src/models/errors.js";
import { startModelServer } from "../support/model-server.js";
import { failureOf, listen, modelAt, REQUEST, recording, scripted } from "./fixtures.js";

const nested = (message: string, rest: object = {}) => ({ error: { message, ...rest } });
const anthropic = (type: string, message: string) => ({ type: "error", error: { type, message } });
const TOO_LONG = "This model's maximum context length is 4096 tokens.";

describe.each(["openai-compatible/tiny", "anthropic/claude-sonnet-4-5", "openai/gpt-5"])(
  "%s",
  (name) => {
    it.each([
      ["overflow", 400, { object: "error", message: TOO_LONG, code: 400 }],
      ["overflow", 200, { object: "error", message: TOO_LONG, code: 400 }],
      ["overflow", 400, nested("too big", { type: "exceed_context_size_error", n_ctx: 512 })],
      ["overflow", 500, nested("Context size has been exceeded.", { code: 500 })],
      ["overflow", 400, anthropic("invalid_request_error", "prompt is too long: 9 tokens > 8")],
      ["overflow", 400, nested("Too long.", { code: "context_length_exceeded" })],
      ["overflow", 429, nested("Request too large for gpt-4o", { code: "rate_limit_exceeded" })],
      ["overflow", 400, nested("However, the model's context length is only 40960 tokens")],
      ["overflow", 400, nested("The input (9 tokens) is longer than the model's context length")],
      ["overflow", 400, [nested("The input token count (9) exceeds the maximum number of tokens")]],
      ["overflow", 400, { error: "This model's maximum prompt length is 131072" }],
      ["overflow", 400, nested("Your request exceeded model token limit: 262144")],
      ["overflow", 400, { message: "Input is too long for requested model." }],
      ["unavailable", 429, { message: "Too many tokens, please wait before trying again." }],
      ["unavailable", 429, [nested("You exceeded your current quota", { code: 429 })]],
      ["configuration", 429, [nested("Your prepayment credits are depleted.", { code: 429 })]],
      ["configuration", 429, nested("Suspended", { type: "exceeded_current_quota_error" })],
      ["configuration", 429, nested("Insufficient balance or no resource package.")],
      ["configuration", 400, nested("API key not valid. Please pass a valid API key.")],
      ["configuration", 400, { message: "The provided model identifier is invalid." }],
      ["configuration", 403, nested("Your key may not use this model")],
      ["rejected", 403, nested('m requires moderation on OpenAI. Your input was flagged for "x"')],
      ["rejected", 400, nested("The response was filtered", { code: "content_filter" })],
      ["overflow", 413, "<html>Request Entity Too Large</html>"],
      [
        "configuration",
        429,
        nested("You exceeded your current quota", { code: "insufficient_quota" }),
      ],
      ["configuration", 400, anthropic("invalid_request_error", "Your credit balance is too low")],
      ["configuration", 401, anthropic("authentication_error", "invalid x-api-key")],
      ["configuration", 404, { detail: "Not Found" }],
      ["configuration", 400, { error: "library/llama3:latest does not support tools" }],
      ["configuration", 500, nested("tools param requires --jinja flag")],
      ["unavailable", 429, nested("Rate limit reached", { code: "rate_limit_exceeded" })],
      ["unavailable", 502, "<html>\n<h1>Bad Gateway</h1>\n</html>"],
      ["unavailable", 503, nested("Loading model")],
      ["transient", 504, ""],
      ["unavailable", 529, anthropic("overloaded_error", "Overloaded")],
      ["unavailable", 200, anthropic("overloaded_error", "Overloaded")],
      ["unavailable", 200, nested("Upstream is busy", { code: 503 })],
      ["transient", 500, nested("Internal error", { code: null })],
      ["transient", 500, nested(`Failed to parse: ${"x".repeat(400)} prompt is too long`)],
      ["transient", 200, nested("Something broke")],
      ["transient", 200, '{"choices": [{"mess'],
      ["transient", 200, { choices: [] }],
      ["rejected", 400, nested("Invalid prompt")],
      ["rejected", 422, { detail: [{ msg: "field required" }] }],
    ])("sorts as %s a %i (case %#)", async (kind, status, body) => {
      let requests = 0;
      const baseUrl = await listen((_request, response) => {
        requests += 1;
        response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
      });
      const error = await failureOf(modelAt(baseUrl, { model: name }).complete(REQUEST));
      expect(error.kind).toBe(kind);
      expect(error.message).toContain(baseUrl);
      expect(error.message).toMatch(/^.{1,501}$/);
      expect(requests).toBe(1);
    });

    it("follows no redirect", async () => {
      const elsewhere = await recording({});
      const baseUrl = await listen((_request, response) => {
        response.writeHead(307, { location: elsewhere.baseUrl }).end();
      });
      const error = await failureOf(modelAt(baseUrl, { model: name }, "secret").complete(REQUEST));
      expect(error).toMatchObject({
        kind: "configuration",
        message: expect.stringContaining("redirect"),
      });
      expect(elsewhere.seen).toEqual([]);
    });
  },
);

describe("the key", () => {
  it.each(["sk-0123456789", "k", "a+b"])("%s is hidden when the server repeats it", async (key) => {
    const { server } = await scripted(() => ({ status: 401, body: nested(`Bad key: ${key}.`) }));
    const error = await failureOf(
      modelAt(server.baseUrl, { apiKeyEnv: "MINE" }, key).complete(REQUEST),
    );
    expect(error.message).toBe(
      `${server.baseUrl}/chat/completions answered 401 (check the key in MINE): Bad key: [key].`,
    );
  });

  it("is neither sent nor shown when it cannot be a header", async () => {
    const { server } = await scripted(() => ({}));
    const error = await failureOf(modelAt(server.baseUrl, {}, "top\nsecret").complete(REQUEST));
    expect(error.kind).toBe("configuration");
    expect(error.message).not.toContain("secret");
    expect(server.requests).toEqual([]);
  });
});

describe("the connection", () => {
  it("is unavailable when refused", async () => {
    const server = await startModelServer(() => ({}));
    await server.close();
    const error = await failureOf(modelAt(server.baseUrl).complete(REQUEST));
    expect(error).toMatchObject({
      kind: "unavailable",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  });

  it("is unavailable when it ends before a reply, and transient when it ends within one", async () => {
    const before = await listen((request) => request.socket.destroy());
    const within = await listen((request, response) => {
      response.write('{"choices"', () => request.socket.end());
    });
    expect((await failureOf(modelAt(before).complete(REQUEST))).kind).toBe("unavailable");
    expect((await failureOf(modelAt(within).complete(REQUEST))).kind).toBe("transient");
  });

  it("is misconfigured when https meets a plain server", async () => {
    const baseUrl = (await listen(() => {})).replace("http:", "https:");
    expect((await failureOf(modelAt(baseUrl).complete(REQUEST))).kind).toBe("configuration");
  });

  it.each(["headers", "body"])("has a deadline for its %s", async (part) => {
    const baseUrl = await listen((_request, response) => part === "body" && response.write(" "));
    const error = await failureOf(
      modelAt(baseUrl, { requestTimeoutSeconds: 0.05 }).complete(REQUEST),
    );
    expect(error).toMatchObject({
      kind: "transient",
      message: expect.stringContaining("requestTimeoutSeconds"),
    });
  });

  it("ends with the signal's reason", async () => {
    const stop = new AbortController();
    const reason = new Error("cancelled");
    const baseUrl = await listen(() => stop.abort(reason));
    await expect(modelAt(baseUrl).complete(REQUEST, stop.signal)).rejects.toBe(reason);
  });
});

it("reads Retry-After as seconds or as a date", async () => {
  const { model } = await scripted(() => ({
    status: 429,
    body: "",
    headers: { "retry-after": "2" },
  }));
  expect((await failureOf(model.complete(REQUEST))).details.retryAfterMs).toBe(2000);
  const now = Date.parse("2030-01-01T00:00:00Z");
  expect(retryAfterMs("Tue, 01 Jan 2030 00:00:30 GMT", now)).toBe(30_000);
  expect(retryAfterMs("Mon, 31 Dec 2029 00:00:00 GMT", now)).toBe(0);
  expect(retryAfterMs("soon", now)).toBeUndefined();
});
