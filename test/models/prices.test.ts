import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/client/config.js";
import { requirePrices } from "../../src/client/preflight.js";
import { modelSettingsSchema } from "../../src/domain/model-settings.js";
import { defaultOutputLimit } from "../../src/models/limits.js";
import { costOf } from "../../src/models/prices.js";
import { settingsObjection } from "../../src/outside/settings.js";

const LOCAL = "http://127.0.0.1:8000/v1";
const SONNET = "anthropic/claude-sonnet-5-5";
const USAGE = {
  inputTokens: 10_000,
  cacheReadTokens: 6000,
  cacheWriteTokens: 3000,
  hourCacheTokens: 1000,
  outputTokens: 500,
};
const millionths = (settings, usage = USAGE) => Math.round(costOf(settings, usage) * 1e6);

describe("prices", () => {
  it("come from the table, with each kind of cached token at its own", () => {
    const expected = 1000 * 2 + 6000 * 0.1 + 2000 * 2.5 + 1000 * 4 + 500 * 10;
    expect(millionths({ model: SONNET })).toBe(expected);
    expect(millionths({ model: "vertex/claude-sonnet-5-5" })).toBe(expected);
    expect(millionths({ model: "bedrock/global.anthropic.claude-sonnet-5-5" })).toBe(expected);
  });

  it("yield to `price`, whose cache prices follow the table's shares", () => {
    const price = { input: 1, output: 4 };
    const rest = 1000 + 2000 * 1.25 + 1000 * 2 + 500 * 4;
    expect(millionths({ model: SONNET, price })).toBe(rest + 6000 * 0.05);
    expect(millionths({ model: "anthropic/claude-new", price })).toBe(rest + 6000 * 0.1);
    expect(millionths({ model: SONNET, price: { ...price, cacheRead: 0 } })).toBe(rest);
  });

  it.each([
    ["openai-compatible/deepseek-v4-pro", "https://api.deepseek.com/v1", true],
    ["openai-compatible/deepseek-v4-pro", LOCAL, false],
    ["openai-compatible/gpt-4o", LOCAL, false],
    ["openai/gpt-oss-20b", LOCAL, false],
    ["anthropic/claude-sonnet-99", undefined, false],
    ["azure/my-deployment", LOCAL, false],
  ])("of %s at %s are known: %s", (model, baseUrl, known) => {
    expect(costOf({ model, baseUrl }, USAGE) !== null).toBe(known);
  });

  it("survive counts that contradict each other", () => {
    expect(millionths({ model: SONNET }, { ...USAGE, inputTokens: 1 })).toBeGreaterThan(0);
  });

  it("are needed for a budget in dollars only where the table has none", () => {
    const check = (model) => () =>
      requirePrices(parseConfig({ tasks: "t", executor: { model } }, "/"), { usd: 5 });
    expect(check(SONNET)).not.toThrow();
    expect(check("anthropic/claude-sonnet-99")).toThrow(/executor\.price/);
  });
});

describe("the output limit", () => {
  it.each([
    [SONNET, undefined, 32_000],
    [SONNET, LOCAL, 32_000],
    ["openai/gpt-6.1-sol", undefined, 32_000],
    ["openai/gpt-4o-mini", undefined, 16_384],
    ["google/gemini-2.0-flash", undefined, 8192],
    ["openai-compatible/deepseek-v4-pro", "https://api.deepseek.com/v1", 32_000],
    ["openai-compatible/Qwen/Qwen3-8B", LOCAL, 4096],
    ["anthropic/qwen3-coder", LOCAL, 4096],
    ["bedrock/us.amazon.nova-pro-v1:0", undefined, undefined],
  ])("of %s at %s is %s", (model, baseUrl, limit) => {
    expect(defaultOutputLimit({ model, baseUrl })).toBe(limit);
  });

  it("is larger for an optimizer on a local server", () => {
    const limitOf = (optimizer) =>
      parseConfig({ tasks: "t", optimizer }, "/").optimizer.maxOutputTokens;
    expect(limitOf({ model: "openai-compatible/tiny", baseUrl: LOCAL })).toBe(16_384);
    expect(limitOf({ model: SONNET })).toBeUndefined();
  });
});

it.each([
  ["claude-code", { model: "bedrock/us.anthropic.claude-sonnet-5-5" }, undefined],
  ["claude-code", { model: "openrouter/anthropic/claude-sonnet-5.5" }, undefined],
  ["claude-code", { model: "vertex/gemini-3.8-flash" }, "speaks only the API of anthropic"],
  ["claude-code", { model: SONNET, maxOutputTokens: 100 }, "executor.maxOutputTokens"],
  ["codex", { model: "azure/mine" }, undefined],
  ["codex", { model: "google/gemini-3.8-flash" }, "speaks only the API of openai"],
])("objects to %s with %j: %s", (name, settings, objection) => {
  expect(settingsObjection(modelSettingsSchema.parse(settings), { name })).toEqual(
    objection && expect.stringContaining(objection),
  );
});
