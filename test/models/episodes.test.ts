import { describe, expect, it } from "vitest";
import { Effects } from "../../src/agent/effects.js";
import { executorRole } from "../../src/agent/executor.js";
import { ForkEffects, offTheTape, RecordingEffects } from "../../src/agent/fork.js";
import { Journal } from "../../src/agent/journal.js";
import { runAgent } from "../../src/agent/loop.js";
import { entrySchema } from "../../src/domain/journal.js";
import { loadHarness } from "../../src/harness/load.js";
import { checkToolCall } from "../../src/models/checks.js";
import { createModel } from "../../src/models/providers.js";
import { failureOf } from "./fixtures.js";
import { PROVIDERS } from "./strict/providers.js";
import { OUTPUT_CHARACTERS, STEPS, startStrictProvider } from "./strict/server.js";

class Paused extends Error {}

const sandbox = {
  run: async (command) => ({
    output: `${command}: ${"x".repeat(OUTPUT_CHARACTERS)}`,
    exitCode: 0,
    timedOut: false,
    truncated: false,
    changedDisk: false,
    changedShell: false,
  }),
};

/** One episode's record, as the store keeps it. Each `play` is a worker that knows only that. */
function episodeAt(server, hooks?: string) {
  const stored = [];
  const charges = [];
  const writer = {
    async append(_first, entries, charge) {
      stored.push(...entries.map((entry) => entrySchema.parse(JSON.parse(JSON.stringify(entry)))));
      if (charge) charges.push(charge);
    },
  };
  async function play({ replies = Infinity, effectsFor = (options) => new Effects(options) } = {}) {
    const model = createModel(server.settings, server.environment);
    const limit = charges.length + replies;
    const effects = effectsFor({
      journal: new Journal(stored, writer),
      async model(request) {
        if (charges.length >= limit) throw new Paused();
        return { ...(await model.complete(request)), durationMs: 1 };
      },
      shell: { sandbox, commandTimeoutSeconds: 5 },
      seedKey: "key",
      timeoutSeconds: 100,
    });
    const harness = await loadHarness({
      "AGENTS.md": "Work.",
      ...(hooks && { "hooks.js": hooks }),
    });
    const result = await runAgent(executorRole("Task.", 20, effects), harness, effects);
    return { ...result, effects };
  }
  return { play, stored, charges };
}

const statuses = (server) => server.requests.map(({ status }) => status);
const proofsIn = ({ sent }) => sent.match(/proof-\w+/g)?.length ?? 0;
const dropReasoning = (body: string) =>
  JSON.stringify(JSON.parse(body), (key, value) => {
    if (/^(reasoning_(content|details)|extra_content|thoughtSignature)$/.test(key))
      return undefined;
    if (!Array.isArray(value)) return value;
    return value.filter(
      (part) => !/^(thinking|reasoning)$/.test(part.type) && !part.reasoningContent,
    );
  });

const HOOKS = {
  "rebuilds every message": `export const beforeModel = (messages) =>
    messages.map(({ role, content, toolCalls, callId, name }) =>
      ({ role, content: content + " ", toolCalls, callId, name }));`,
  "changes the prompt on every turn": `export const beforeModel = ([system, ...rest]) =>
    [{ ...system, content: "Messages: " + rest.length }, ...rest];`,
  "keeps only the last two turns": `export const beforeModel = (messages) =>
    [...messages.slice(0, 2), ...messages.slice(2).slice(-4)];`,
  "invents a turn": `export const beforeModel = ([system, task, ...rest]) => [system, task,
    { role: "assistant", content: "", toolCalls: [{ id: "mine", name: "bash", args: { command: "ls" } }] },
    { role: "tool", callId: "mine", name: "bash", content: "a.txt" }, ...rest];`,
  "replaces the reply's text and calls": `export const systemPrompt = (text) => text + " Well.";
    export function afterModel(reply) {
      if (JSON.stringify(reply).includes("opaque")) throw new Error("seen");
      return { content: "Mine.", toolCalls: reply.toolCalls.map(({ name, args }) =>
        ({ name, args: args.command ? { command: args.command + " --safely" } : args })) };
    }`,
};

describe.each(Object.keys(PROVIDERS))("%s", (model) => {
  it("passes an episode with a shortening, resumed after every reply", async () => {
    const straight = await startStrictProvider(model);
    const whole = episodeAt(straight);
    expect(await whole.play()).toMatchObject({ ending: "submitted", turns: STEPS + 1 });
    expect(statuses(straight)).toEqual([200, 200, 200, 200, 200, 400, 200, 200]);
    // After the shortening, bound reasoning holds only for the first turn and for new ones.
    expect(straight.requests.map(proofsIn)).toEqual(
      straight.provider.bindsReasoning ? [0, 1, 2, 3, 4, 5, 1, 2] : [0, 1, 2, 3, 4, 5, 5, 6],
    );
    const usage = { inputTokens: 100, cacheReadTokens: 40, cacheWriteTokens: 0, outputTokens: 10 };
    expect(whole.charges.map((charge) => charge.usage)).toEqual(Array(STEPS + 1).fill(usage));
    expect(whole.charges[0].usd === null).toBe(model.startsWith("openai-compatible/"));

    const server = await startStrictProvider(model);
    const resumed = episodeAt(server);
    for (let step = 1; step <= STEPS; step++) {
      await expect(resumed.play({ replies: 1 })).rejects.toThrow(Paused);
    }
    expect(await resumed.play()).toMatchObject({ ending: "submitted" });
    expect(server.requests).toEqual(straight.requests);
  });

  it("is refused by the same mock when the reasoning is dropped, and doctor says so", async () => {
    const server = await startStrictProvider(model);
    server.alterRequest = dropReasoning;
    const error = await failureOf(episodeAt(server).play());
    expect([error.kind, statuses(server)]).toEqual(["rejected", [200, 400]]);
    expect(error.message).toContain("the reasoning must be passed back");

    const check = () => checkToolCall(createModel(server.settings, server.environment));
    expect(await check()).toEqual({ ok: false, detail: expect.stringContaining("next turn") });
    server.alterRequest = (body) => body;
    expect((await check()).ok).toBe(true);
  });

  it.each(Object.keys(HOOKS))("passes with a hook that %s", async (name) => {
    const server = await startStrictProvider(model);
    const episode = episodeAt(server, HOOKS[name]);
    await expect(episode.play({ replies: 3 })).rejects.toThrow(Paused);
    const { ending, use } = await episode.play();
    expect([ending, use.errors, episode.charges.length]).toEqual(["submitted", 0, STEPS + 1]);
    expect(Object.keys(use.counts)).not.toEqual([]);
  });

  it("returns the source's reasoning from a fork", async () => {
    const server = await startStrictProvider(model);
    const source = episodeAt(server);
    await source.play();
    const { effects } = await source.play({
      effectsFor: (options) => new RecordingEffects({ ...options, model: offTheTape }),
    });
    server.requests.length = 0;
    const hook = `export const afterTool = (_, output) => output.replace("step 3", "third");`;
    const fork = episodeAt(server, hook);
    await fork.play({ effectsFor: (options) => new ForkEffects(options, effects.exchanges) });
    expect(fork.stored.filter(({ shared }) => shared)).toHaveLength(3);
    expect([proofsIn(server.requests[0]), fork.charges.length]).toEqual([3, STEPS + 1 - 3]);
  });

  it("ends in an error at a refusal, which is charged once", async () => {
    const server = await startStrictProvider(model);
    server.refuses = true;
    const episode = episodeAt(server);
    for (const _attempt of ["first", "resumed"]) {
      expect(await failureOf(episode.play())).toMatchObject({
        kind: "rejected",
        message: `the model declined to answer (${server.provider.refusal})`,
      });
    }
    expect(episode.charges).toMatchObject([{ usage: { inputTokens: 100 } }]);
    expect(server.requests).toHaveLength(1);
  });
});

it("has a mock that refuses Claude's thinking after an edit to what precedes it", async () => {
  const server = await startStrictProvider("anthropic/claude-sonnet-5-5");
  server.alterRequest = (body) => body.replace("Task.", `Task ${server.requests.length}.`);
  const { message } = await failureOf(episodeAt(server).play());
  expect(message).toContain("of a different conversation");
});
