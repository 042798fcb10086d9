import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Effects } from "../../src/agent/effects.js";
import { executorRole } from "../../src/agent/executor.js";
import { Journal } from "../../src/agent/journal.js";
import { runAgent } from "../../src/agent/loop.js";
import { entrySchema } from "../../src/domain/journal.js";
import { loadHarness } from "../../src/harness/load.js";
import { ModelError } from "../../src/models/model.js";
import { bash, call } from "../support/project.js";

const USAGE = { inputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 1 };

/** Runs the executor's loop on a shell that echoes each command. `script` is a list or a function. */
async function play(
  files,
  script,
  { recorded = [], maxTurns = 20, timeoutSeconds = 100, durationMs = 1 } = {},
) {
  const stored = [...recorded];
  const requests = [];
  const commands = [];
  const journal = new Journal(recorded, {
    async append(first, entries) {
      expect(first).toBe(stored.length);
      stored.push(...entries.map((entry) => entrySchema.parse(JSON.parse(JSON.stringify(entry)))));
    },
  });
  const model = async (request) => {
    requests.push({ ...request, messages: [...request.messages] });
    const turn = request.messages.filter(({ role }) => role === "assistant").length;
    const step =
      typeof script === "function"
        ? script(request)
        : request.tools.length === 0
          ? "aside"
          : (script[turn] ?? call("submit"));
    const reply =
      typeof step === "string"
        ? { content: step, toolCalls: [] }
        : { content: "", toolCalls: [{ id: `c${request.seed}`, ...step }] };
    return { reply: { ...reply, truncated: false }, usage: USAGE, usd: null, durationMs };
  };
  const sandbox = {
    async run(command) {
      commands.push(command);
      const flags = { timedOut: false, truncated: false, changedDisk: false, changedShell: false };
      return {
        output: command === "flood" ? `${"x".repeat(50_000)}END` : `ran ${command}`,
        exitCode: 0,
        ...flags,
      };
    },
  };
  const effects = new Effects({
    journal,
    model,
    shell: { sandbox, commandTimeoutSeconds: 5 },
    seedKey: "key",
    timeoutSeconds,
  });
  const harness = await loadHarness({ "AGENTS.md": "Prompt.", ...files });
  const result = await runAgent(executorRole("Task.", maxTurns, effects), harness, effects);
  return {
    result,
    stored,
    requests,
    commands,
    texts: requests.at(-1)?.messages.map(({ content }) => content),
  };
}

const EVERY_PART = {
  "notes.md": "A note.",
  "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nThe body.",
  "tools/ask.js": `export const description = "Asks.";
    export const parameters = { type: "object", properties: { topic: { type: "string" } } };
    export async function run({ topic }, ctx) {
      const drawn = Math.random() + "@" + Date.now();
      const [first, second] = await Promise.all([ctx.bash("one " + drawn), ctx.model(topic)]);
      return first.output + " " + second + " " + (await ctx.bash("two " + drawn)).exitCode;
    }`,
  "hooks.js": `export const systemPrompt = (text) => text + "\\nHooked.";
    export const beforeModel = (messages) => [...messages, { role: "user", content: "Reminder." }];
    export function afterModel(reply) {
      if (reply.content === "prose") return { ...reply, toolCalls: [{ name: "bash", args: { command: "revived" } }] };
    }
    export async function beforeTool({ name, args }, ctx) {
      if (args.command === "python") return { args: { command: "python3" } };
      if (name === "submit" && !ctx.state.warned) { ctx.state.warned = true; return { block: "Test first." }; }
    }
    export const afterTool = (call, output) => (output.endsWith("END") ? "length " + output.length : undefined);
    export function turnEnd(ctx) { ctx.state.turns = (ctx.state.turns ?? 0) + 1; if (ctx.state.turns === 2) return "Two."; }`,
};
const SCRIPT = [
  call("skill", { name: "tidy" }),
  bash("python"),
  call("ask", { topic: "why" }),
  "prose",
  bash("flood"),
];

describe("a harness's five parts", () => {
  it("all take part", async () => {
    const { result, texts, commands } = await play(EVERY_PART, SCRIPT);
    expect(texts[0]).toMatch(/^Prompt\.[\s\S]*A note\.[\s\S]*- tidy: Tidies up\.\nHooked\.$/);
    expect(texts[0]).not.toContain("The body.");
    expect(texts.slice(2).filter(Boolean)).toEqual([
      "The body.",
      "ran python3",
      "Two.",
      expect.stringMatching(/^ran one 0\.\d+@\d+ aside 0$/),
      "prose",
      "ran revived",
      "length 50003",
      "Blocked: Test first.",
      "Reminder.",
    ]);
    // The tool ran from its start for each ctx call, and drew the same values each time.
    expect(commands[2]).toBe(commands[1].replace("one", "two"));
    expect(result).toMatchObject({ ending: "submitted", turns: 7, use: { errors: 0 } });
    expect(result.use.counts).toMatchObject({
      "skills/tidy/SKILL.md": 1,
      "tools/ask.js": 1,
      "hooks.js:beforeTool": 2,
    });
  });

  it("resume from any point of the journal without repeating a call or a command", async () => {
    const whole = await play(EVERY_PART, SCRIPT);
    const ofKind = (entries, kind) => entries.filter((entry) => entry.kind === kind).length;
    for (let cut = 0; cut <= whole.stored.length; cut++) {
      const recorded = whole.stored.slice(0, cut);
      const resumed = await play(EVERY_PART, SCRIPT, { recorded });
      expect(resumed.result).toEqual(whole.result);
      expect(resumed.requests.map(({ seed }) => seed)).toEqual(
        whole.requests.slice(ofKind(recorded, "model")).map(({ seed }) => seed),
      );
      expect(resumed.commands).toHaveLength(whole.commands.length - ofKind(recorded, "command"));
      if (resumed.texts && ofKind(recorded, "command") > 1)
        expect(resumed.texts).toEqual(whole.texts);
    }
  });

  it("store each message once, even when a hook rewrites the conversation every turn", async () => {
    const hooks = `export const beforeModel = (all) => all.map((m) => ({ ...m, content: m.content.toUpperCase() }));`;
    const { stored, texts } = await play({ "hooks.js": hooks }, [
      bash("marker"),
      ...Array(15).fill(bash("more")),
    ]);
    expect(texts).toContain("RAN MARKER");
    expect(JSON.stringify(stored).split("RAN MARKER")).toHaveLength(2);
  });

  it.each([
    ["export const afterTool = ({ name }) => (name === 'bash' ? 7 : null);", "wrong shape"],
    [
      "export const beforeModel = (messages) => messages.filter((m) => m.role !== 'tool');",
      "wrong shape",
    ],
    ["export function turnEnd() { return turnEnd(); }", "stack"],
    ["export function turnEnd(ctx) { ctx.state.self = ctx.state; }", "circular"],
  ])("skip and count a faulty hook: %s", async (source, message) => {
    const { result, stored } = await play({ "hooks.js": source }, [bash("ls")]);
    expect(result).toMatchObject({ ending: "submitted", use: { errors: 1 } });
    expect(stored.find((entry) => entry.failure).failure.message).toContain(message);
  });

  it("stop code that calls ctx without end", async () => {
    const { result, commands } = await play(
      { "hooks.js": "export async function turnEnd(ctx) { for (;;) await ctx.bash('x'); }" },
      [bash("ls")],
    );
    expect(result).toMatchObject({
      ending: "harness-failed",
      problem: expect.stringContaining("ctx calls"),
    });
    expect(commands).toHaveLength(33);
  });
});

describe("the loop", () => {
  it("nudges a first reply that does nothing, and ends on a later one", async () => {
    expect((await play({}, () => "Done.")).result).toMatchObject({ ending: "stopped", turns: 2 });
  });

  it("ends at its limits, counting time from the journal", async () => {
    expect((await play({}, () => bash("ls"), { maxTurns: 3 })).result).toMatchObject({
      ending: "turn-limit",
      turns: 3,
    });
    const slow = await play({}, () => bash("ls"), { timeoutSeconds: 10, durationMs: 4000 });
    expect(slow.result).toMatchObject({ ending: "time-limit", turns: 3 });
  });

  it("answers unknown tools, bad arguments and long output with text the model can act on", async () => {
    const { texts } = await play({}, [
      call("edit"),
      call("bash", { cmd: "ls" }),
      { ...call("bash"), malformed: "{" },
      bash("flood"),
    ]);
    expect(texts.slice(2).filter(Boolean)).toEqual(
      [
        /no tool "edit"/,
        /^Error: command/,
        /not a complete JSON/,
        /^x{4000}\n\[42003 characters cut\]\nx+END$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  it("never sends an overflowing request twice, whatever the context's size", async () => {
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 10, max: 40_000 }), async (limit) => {
        const refused = [];
        const script = ({ messages }) => {
          const text = JSON.stringify(messages);
          if (text.length <= limit) return bash("flood");
          refused.push(text);
          throw new ModelError("overflow", "too long");
        };
        const { result, stored } = await play({}, script, { maxTurns: 8 });
        expect(new Set(refused).size).toBe(refused.length);
        if (limit > 1000) expect(result.ending).toBe("turn-limit");
        expect((await play({}, script, { maxTurns: 8, recorded: stored })).requests).toEqual([]);
      }),
      { seed: 3, numRuns: 30 },
    );
  });
});
