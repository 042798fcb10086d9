import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExportedEpisode } from "../../src/atif/export.js";
import { type ImportedTrajectory, readAtif } from "../../src/atif/import.js";
import type { Entry, EntryOf } from "../../src/domain/journal.js";

export const USAGE = {
  inputTokens: 100,
  cacheReadTokens: 40,
  cacheWriteTokens: 5,
  outputTokens: 7,
};

export function said(content: string, ...commands: string[]): EntryOf<"model"> {
  const toolCalls = commands.map((command) => ({ id: "same", name: "bash", args: { command } }));
  const reply = { content, reasoning: "Thinking.", toolCalls, truncated: false };
  return { kind: "model", seed: 1, reply, usage: USAGE, durationMs: 9 };
}

export function ran(command: string, exitCode = 0): EntryOf<"command"> {
  return {
    ...{ kind: "command", command, exitCode, output: "out", timeoutSeconds: 30, durationMs: 3 },
    ...{ timedOut: false, truncated: false, changedDisk: true, changedShell: false },
  };
}

export function step(name: string, args: Record<string, unknown>, blocked = false): Entry {
  return { kind: "tool", name, args, output: blocked ? "Blocked: no" : "out", blocked };
}

export function code(name: string, value: EntryOf<"return">["value"], ...inner: Entry[]): Entry[] {
  const start = { kind: "code", file: "hooks.js", name, clock: 5, randomSeed: 6 } as const;
  return [start, ...inner, { kind: "return", value }];
}

export function episode(journal: readonly Entry[]): ExportedEpisode {
  return {
    ...{ id: "e1", model: "small", version: "0.1.0", harness: "h1", task: "leap-year", journal },
    systemPrompt: "Be careful.",
    instruction: "Fix it.",
    grade: { outcome: "fail", reward: 0, passedTests: ["a"], failedTests: ["b"], log: "" },
  };
}

/** Every kind of entry, and every way in which a hook changes what runs. */
export const RICH_JOURNAL: Entry[] = [
  { kind: "restart", reason: "the sandbox was lost" },
  ...code("systemPrompt", "Be bold.", ran("uname")),
  said("Looking.", "ls", "rm -r src"),
  ...code("beforeTool", { args: { command: "ls -a" } }),
  ran("ls -a", 2),
  ...code("afterTool", undefined, ran("git status"), { ...said("Fine."), prompt: "Judge it." }),
  step("bash", { command: "ls -a" }),
  ...code("beforeTool", { block: "no" }),
  step("bash", { command: "rm -r src" }, true),
  ...code("turnEnd", "Run the tests."),
  { ...said(""), reply: null, usage: { ...USAGE, inputTokens: 0, outputTokens: 0 } },
  said("Testing."),
  ...code("afterModel", { toolCalls: [{ name: "check" }] }),
  ...code("run", "out", ran("pytest", 1)),
  step("check", {}),
  said("Again.", "true"),
  ran("true"),
  step("bash", { command: "true" }),
  ...code("turnEnd", undefined, ran("touch last")),
];

export async function withFile<T>(
  content: string | Uint8Array,
  use: (path: string) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "pawl-atif-"));
  try {
    await writeFile(join(folder, "t.json"), content);
    return await use(join(folder, "t.json"));
  } finally {
    await rm(folder, { recursive: true });
  }
}

export function importJson(value: unknown): Promise<ImportedTrajectory> {
  return withFile(JSON.stringify(value), readAtif);
}

export function trajectory(steps: object[], name = "other") {
  return {
    schema_version: "ATIF-v1.8",
    agent: { name, version: "1" },
    steps: steps.map((step, at) => ({ step_id: at + 1, source: "agent", message: "", ...step })),
  };
}

export type ForeignCall = [name: string, args: object, output?: string];

/** Imports a trajectory with one step for each call. */
export function importCalls(calls: ForeignCall[], agent?: string): Promise<ImportedTrajectory> {
  const steps = calls.map(([name, args, content]) => ({
    tool_calls: [{ tool_call_id: "c", function_name: name, arguments: args }],
    observation: { results: [{ source_call_id: "c", content }] },
  }));
  return importJson(trajectory(steps, agent));
}

export function only<Kind extends Entry["kind"]>(kind: Kind, journal: readonly Entry[]) {
  return journal.filter((entry): entry is EntryOf<Kind> => entry.kind === kind);
}

export function commandsOf({ journal }: ImportedTrajectory): string[] {
  return only("command", journal).map(({ command }) => command);
}
