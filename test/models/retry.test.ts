import { afterEach, expect, it, vi } from "vitest";
import {
  type Completion,
  type Cost,
  type Model,
  ModelError,
  type ModelErrorKind,
} from "../../src/models/model.js";
import { callWithRetries, PROBE_PROMPT, type RetryOptions } from "../../src/models/retry.js";
import { failureOf, REQUEST, scripted } from "./fixtures.js";

const completeWithRetries = (model, request, options) =>
  callWithRetries(model, (signal) => model.complete(request, signal), options);

const DONE: Completion = {
  reply: { content: "Done.", toolCalls: [], truncated: false },
  usage: { inputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 1 },
  usd: null,
};

type Step = ModelErrorKind | ModelError | "ok";
const times = (count: number, step: Step): Step[] => Array(count).fill(step);

function watchers() {
  return {
    beforeAttempt: vi.fn(async () => {}),
    onWait: vi.fn(async (_reason: string | null) => {}),
    onCost: vi.fn(async (_cost: Cost) => {}),
    delays: { firstMs: 1, longestMs: 1 },
  };
}

/** `sent` gets an `r` for each real request and a `p` for each probe. */
function run(script: Step[], overrides: Partial<RetryOptions> = {}) {
  const sent: string[] = [];
  const model: Model = {
    async complete(request) {
      const step = script[sent.push(request === REQUEST ? "r" : "p") - 1];
      if (step === "ok") return DONE;
      throw typeof step === "string" ? new ModelError(step, step) : step;
    },
  };
  const options = watchers();
  const outcome = completeWithRetries(model, REQUEST, { ...options, ...overrides });
  return { ...options, outcome, sent };
}

afterEach(() => vi.restoreAllMocks());

it("reports no wait when the first attempt works", async () => {
  const { outcome, beforeAttempt, onWait } = run(["ok"]);
  expect(await outcome).toMatchObject(DONE);
  expect(beforeAttempt).toHaveBeenCalledTimes(1);
  expect(onWait).not.toHaveBeenCalled();
});

it.each(["overflow", "configuration", "rejected"] as const)("throws %s at once", async (kind) => {
  const { outcome, sent } = run([kind]);
  expect((await failureOf(outcome)).kind).toBe(kind);
  expect(sent).toEqual(["r"]);
});

it("waits out an outage without probing", async () => {
  const { outcome, sent, onWait, beforeAttempt } = run([...times(30, "unavailable"), "ok"]);
  await outcome;
  expect(sent.join("")).toBe("r".repeat(31));
  expect(beforeAttempt).toHaveBeenCalledTimes(31);
  expect(onWait.mock.calls).toEqual([["unavailable"], [null]]);
});

it("gives up a poisoned request once the server has answered a probe", async () => {
  const { outcome, sent, onWait, onCost } = run([...times(4, "transient"), "ok", "transient"]);
  expect((await failureOf(outcome)).kind).toBe("transient");
  expect(sent.join("")).toBe("rrrrpr");
  expect(onCost.mock.calls).toEqual([[{ usage: DONE.usage, usd: null }]]);
  expect(onWait.mock.calls).toEqual([["transient"], [null]]);
});

it("keeps waiting when the server goes down again just after a probe", async () => {
  const { outcome, sent } = run([
    ...times(4, "transient"),
    "ok",
    "unavailable",
    "transient",
    "transient",
    "ok",
  ]);
  await outcome;
  expect(sent.join("")).toBe("rrrrprrpr");
});

it.each([
  ["configuration", "configuration", "rrrrp"],
  ["rejected", "transient", "rrrrpr"],
] as const)("does not wait on a probe that ends in %s", async (probe, kind, requests) => {
  const { outcome, sent } = run([...times(4, "transient"), probe, "transient"]);
  expect((await failureOf(outcome)).kind).toBe(kind);
  expect(sent.join("")).toBe(requests);
});

it("waits out a server that answers every request with a 500", async () => {
  let failures = 20;
  const { server, model } = await scripted(() =>
    failures-- > 0 ? { status: 500, body: "Internal error" } : { content: "Back." },
  );
  const { reply } = await completeWithRetries(model, REQUEST, watchers());
  expect(reply.content).toBe("Back.");
  expect(server.requests.length).toBeGreaterThan(20);
});

it("follows Retry-After up to its cap, and checks in while it waits", async () => {
  const delays = { firstMs: 1, longestRetryAfterMs: 20, checkEveryMs: 2 };
  const { outcome, beforeAttempt } = run(
    [new ModelError("unavailable", "busy", { retryAfterMs: 1e9 }), "ok"],
    {
      delays,
    },
  );
  await outcome;
  expect(beforeAttempt).toHaveBeenCalledTimes(2 + 9);
});

it("lets beforeAttempt end a long wait", async () => {
  const paused = new Error("paused");
  const { outcome, sent, onWait } = run(
    [new ModelError("unavailable", "busy", { retryAfterMs: 1e9 })],
    {
      beforeAttempt: vi.fn().mockResolvedValueOnce(undefined).mockRejectedValue(paused),
      delays: { checkEveryMs: 1 },
    },
  );
  await expect(outcome).rejects.toBe(paused);
  expect(sent).toEqual(["r"]);
  expect(onWait.mock.calls).toEqual([["busy"], [null]]);
});

it("ends a wait with the signal's reason", async () => {
  const stop = new AbortController();
  const reason = new Error("cancelled");
  const onWait = vi.fn(async () => stop.abort(reason));
  const { outcome } = run([new ModelError("unavailable", "busy", { retryAfterMs: 1e9 })], {
    signal: stop.signal,
    onWait,
  });
  await expect(outcome).rejects.toBe(reason);
  expect(onWait).toHaveBeenLastCalledWith(null);
});

it("keeps a paid reply when the end of the wait cannot be reported", async () => {
  const onWait = vi.fn().mockResolvedValueOnce(undefined).mockRejectedValue(new Error("locked"));
  expect(await run(["unavailable", "ok"], { onWait }).outcome).toMatchObject(DONE);
});

it("times only the attempt that succeeded", async () => {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  const model: Model = {
    async complete() {
      now += now === 0 ? 1000 : 40;
      if (now === 1000) throw new ModelError("transient", "failed");
      return DONE;
    },
  };
  expect((await completeWithRetries(model, REQUEST, watchers())).durationMs).toBe(40);
});

it("counts the prompt of each try that got 504, and gives the request up", async () => {
  const { server, model } = await scripted(({ messages }) =>
    messages[0].content === PROBE_PROMPT ? { content: "Yes." } : { status: 504, body: "Timeout" },
  );
  const options = watchers();
  await failureOf(completeWithRetries(model, REQUEST, options));
  expect(server.requests).toHaveLength(6);
  expect(options.onCost.mock.calls.filter(([{ usage }]) => usage.inputTokens > 0)).toHaveLength(6);
});

const billed = (kind: ModelErrorKind) => new ModelError(kind, kind, { cost: DONE });

it("waits out an outage whose failures may be billed with probes alone", async () => {
  const { outcome, sent } = run([...times(24, billed("transient")), "ok", "ok"]);
  await outcome;
  expect(sent.join("")).toBe(`rrrr${"p".repeat(21)}r`);
});

it("gives up a request that is always cut off, though each cut looks like an outage", async () => {
  const cut = billed("unavailable");
  const { outcome, sent } = run([...times(3, cut), ...Array(20).fill([cut, "ok"]).flat()]);
  await failureOf(outcome);
  expect(sent.filter((request) => request === "r")).toHaveLength(8);
});
