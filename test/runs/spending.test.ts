import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { CallsInFlight, UnaffordableError } from "../../src/activities/calls-in-flight.js";
import { recover } from "../../src/activities/episode.js";
import { DivergedError } from "../../src/agent/journal.js";
import { estimate } from "../../src/client/estimate.js";
import { project } from "../../src/client/projection.js";
import { configSchema } from "../../src/domain/config.js";
import { NO_USAGE } from "../../src/domain/messages.js";
import { costOf } from "../../src/models/prices.js";
import { SandboxUnavailableError } from "../../src/sandbox/sandbox.js";
import { StoreError } from "../../src/store/errors.js";
import { MAX_FAILURES } from "../../src/workers/failures.js";
import { superviseActivity } from "../../src/workers/supervision.js";

const settings = {
  model: "openai-compatible/scripted",
  maxOutputTokens: 128_000,
  price: { input: 3, output: 15 },
};
const tick = () => new Promise(setImmediate);

/** Lanes that call until the budget stops them. A charge reaches the store some time after its reply. */
async function spend(usd, lanes, usageOf, estimateShare = 1) {
  const flight = new CallsInFlight();
  const spent = { tokens: 0, usd: 0 };
  const readFunds = async () => ({ budget: { usd }, spent, kept: { tokens: 0, usd: 0 } });
  const counts = { calls: 0, atOnce: 0, peak: 0 };
  const lane = async () => {
    for (;;) {
      const usage = { ...NO_USAGE, ...usageOf(counts.calls++) };
      const call = { role: "executor", settings, inputTokens: usage.inputTokens * estimateShare };
      const cost = await flight.send(call, readFunds, new AbortController().signal, async () => {
        counts.peak = Math.max(counts.peak, ++counts.atOnce);
        await tick();
        counts.atOnce -= 1;
        return { usage, usd: costOf(settings, usage) };
      });
      await tick();
      spent.usd += cost.usd;
    }
  };
  for (const { reason } of await Promise.allSettled(Array.from({ length: lanes }, lane)))
    expect(reason).toBeInstanceOf(UnaffordableError);
  return { usd: spent.usd, peak: counts.peak };
}

it("spends most of a dollar and at most $1.05, however many calls are in flight", async () => {
  const usages = fc.array(
    fc.record({
      inputTokens: fc.integer({ min: 2000, max: 40_000 }),
      outputTokens: fc.integer({ min: 10, max: 2000 }),
    }),
    { minLength: 1, maxLength: 20 },
  );
  const holds = async (lanes, sizes) => {
    const { usd } = await spend(1, lanes, (call) => sizes[call % sizes.length]);
    expect(usd).toBeLessThanOrEqual(1.05);
    expect(usd).toBeGreaterThan(0.85);
  };
  await fc.assert(fc.asyncProperty(fc.integer({ min: 1, max: 64 }), usages, holds), { seed: 1 });
});

it("learns that a server counts far more than a request's length suggests", async () => {
  const { usd } = await spend(1, 16, () => ({ inputTokens: 30_000, outputTokens: 6000 }), 0.01);
  expect(usd).toBeLessThanOrEqual(1.05);
});

it("keeps every lane busy under a budget that one full reply would exceed", async () => {
  const { peak } = await spend(1, 8, () => ({ inputTokens: 1000, outputTokens: 100 }));
  expect(peak).toBe(8);
});

it("projects from the episodes that have finished, and not from those under way", () => {
  const ledger = [{ role: "executor", inputTokens: 2400, outputTokens: 100, usd: 2.5 }];
  const soFar = { ledger, finishedTokens: 2000, estimatedEpisodes: 10 };
  expect(project({ ...soFar, outcomes: { pass: 1, fail: 1, error: 0 } })).toEqual({
    tokens: 10_000,
    usd: 10,
  });
});

it("estimates dollars at today's price, whatever the last run paid", async () => {
  const specAt = (input) => ({
    kind: "eval",
    estimatedEpisodes: 1,
    config: configSchema.parse({
      tasks: "t",
      executor: {
        model: "openai-compatible/m",
        baseUrl: "http://127.0.0.1:1",
        price: { input, output: input },
      },
    }),
  });
  const ledger = [{ role: "executor", inputTokens: 1_000_000, outputTokens: 0, usd: 0.5 }];
  const runs = {
    list: async () => [{ id: "last" }],
    spec: async () => specAt(1),
    state: async () => ({ spent: { episodes: 1 }, ledger }),
  };
  const usdAt = async (input) =>
    (await estimate({ store: { runs } }, "next", specAt(input), [])).executorUsd;
  expect(await usdAt(1)).toBe(0.5);
  expect(await usdAt(300)).toBeCloseTo(300);
});

it("gives up an episode that has to restart every time", async () => {
  const episode = { generation: 0 };
  const claim = {
    episode,
    restart: async () => Object.assign(episode, { generation: episode.generation + 1 }),
    finish: async (grade) => Object.assign(episode, { grade }),
  };
  for (let tries = 0; !episode.grade && tries < 100; tries++)
    await recover(new DivergedError("the agent gave up on a call"), {}, claim);
  expect(episode).toMatchObject({ generation: 8, grade: { outcome: "error" } });
});

const systemError = (code) => Object.assign(new Error(code), { code, syscall: "open" });
const storeError = (code) => new StoreError("refused", { cause: { code } });

it.each([
  ["a bug", "fails", new TypeError("x is undefined")],
  ["a broken constraint", "fails", storeError("23505")],
  ["a missing file", "pauses", systemError("ENOENT")],
  ["a full disk", "pauses", systemError("ENOSPC")],
  ["a database that is down", "waits", storeError("57P01")],
  ["an engine that is down", "waits", new SandboxUnavailableError("down")],
  ["too many open files", "waits", systemError("EMFILE")],
])("a run whose step keeps meeting %s %s", async (_, fate, error) => {
  const done = () => vi.fn(async () => {});
  const store = { runs: { pause: done(), conclude: done() }, waits: { renew: done() } };
  const info = { activityType: "step", heartbeatDetails: undefined };
  const heartbeat = (details) => Object.assign(info, { heartbeatDetails: details });
  const context = { info, heartbeat, cancellationSignal: new AbortController().signal };
  const { execute } = superviseActivity(context, store).inbound;
  let tries = 0;
  for (let thrown; !thrown?.nonRetryable && tries < 100; tries++)
    thrown = await execute({ args: ["run"] }, () => Promise.reject(error)).catch((last) => last);

  expect(tries).toBe(fate === "fails" ? MAX_FAILURES : 100);
  expect(store.runs.conclude.mock.calls.length > 0).toBe(fate === "fails");
  expect(store.runs.pause.mock.calls.length > 0).toBe(fate === "pauses");
});
