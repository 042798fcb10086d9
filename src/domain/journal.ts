import { z } from "zod";
import { replySchema, usageSchema } from "./messages.js";

export const codeFailureSchema = z.object({
  /** `limit` is time, memory or the number of `ctx` calls; it ends the episode. */
  kind: z.enum(["error", "limit"]),
  message: z.string(),
});
export type CodeFailure = z.infer<typeof codeFailureSchema>;

/** What was running after a command. A job is what one command left running, and is named by a number. */
const backgroundSchema = z.object({
  /** The job that this command started, and the id of the last process before it. */
  started: z.object({ job: z.number(), pidBefore: z.number().int() }).optional(),
  /** Without their descendants. */
  processes: z.array(z.object({ pid: z.number().int(), job: z.number() })),
  ports: z.array(z.number()),
  /** Grows whenever those processes read anything, or a packet arrives. */
  heard: z.number().optional(),
});
export type Background = z.infer<typeof backgroundSchema>;

/**
 * Entries stand in the order in which things happened. The conversation is not among them: running
 * the agent loop over the journal rebuilds it, so each message is stored once.
 */
export const entrySchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("model"),
    /** The agent's own turn, or a `ctx.model` call with this prompt. */
    prompt: z.string().optional(),
    seed: z.number(),
    /** Null when the request did not fit the model's context. */
    reply: replySchema.nullable(),
    usage: usageSchema,
    /** Taken from the episode that this one forks from, and not paid for again. */
    shared: z.boolean().optional(),
    durationMs: z.number(),
  }),
  z.object({
    kind: z.literal("command"),
    command: z.string(),
    timeoutSeconds: z.number(),
    output: z.string(),
    exitCode: z.number(),
    timedOut: z.boolean(),
    truncated: z.boolean(),
    changedDisk: z.boolean(),
    changedShell: z.boolean(),
    durationMs: z.number(),
    /** The files and the shell as it left them. Without one, it is run again to get them. */
    checkpoint: z.string().optional(),
    /** The checkpoint may lack changes to Docker's image, which the next one without this mark has. */
    unsearched: z.boolean().optional(),
    background: backgroundSchema.optional(),
  }),
  /** A hook or a harness's tool begins. Its `ctx` calls follow as `command`, `model` and `call`. */
  z.object({
    kind: z.literal("code"),
    file: z.string(),
    name: z.string(),
    clock: z.number(),
    randomSeed: z.number(),
  }),
  /** Code called one of its role's own tools through `ctx`. A long output is cut. */
  z.object({
    kind: z.literal("call"),
    name: z.string(),
    args: z.record(z.string(), z.unknown()),
    output: z.string(),
    outOfBounds: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal("return"),
    /** Absent when the code changed nothing. The value before it is in the entries above. */
    value: z.json().optional(),
    /** `ctx.state` as JSON, if it changed. */
    state: z.string().optional(),
    failure: codeFailureSchema.optional(),
    logs: z.array(z.string()).optional(),
  }),
  /** One step: a tool call as it ran, and the result that the model was given. */
  z.object({
    kind: z.literal("tool"),
    name: z.string(),
    args: z.record(z.string(), z.unknown()),
    output: z.string(),
    blocked: z.boolean(),
  }),
  /** Opens every generation but the first. */
  z.object({ kind: z.literal("restart"), reason: z.string() }),
]);
export type Entry = z.infer<typeof entrySchema>;
export type EntryOf<Kind extends Entry["kind"]> = Extract<Entry, { kind: Kind }>;

export function tokensSpentIn(entries: readonly Entry[]): number {
  const calls = entries.filter((entry) => entry.kind === "model");
  return calls.reduce((sum, { usage }) => sum + usage.inputTokens + usage.outputTokens, 0);
}
