import { z } from "zod";
import { codeFailureSchema } from "../../domain/journal.js";

export const CODE_LIMITS = {
  memoryMb: 128,
  /** Loop turns and function calls. Counting them gives the same verdict on a busy machine. */
  operations: 50_000_000,
  seconds: 10,
  resultCharacters: 8_000_000,
  stateCharacters: 256_000,
  /** Of `ctx.bash` and `ctx.model`, in one call of a hook or tool. */
  contextCalls: 32,
  /** Of the role's own tools, likewise. */
  toolCalls: 200,
} as const;

/** Everything that one evaluation of a harness's code can observe. */
export type Invocation = {
  file: string;
  source: string;
  /** The export to call. Null lists the exports instead. */
  name: string | null;
  args: readonly unknown[];
  /** `ctx.state`, as JSON. */
  state: string;
  clock: number;
  randomSeed: number;
  /** The role's own tools that `ctx` offers, besides `bash` and `model`. */
  tools: readonly string[];
  /** The results of its `ctx` calls so far, in order. */
  answers: readonly unknown[];
};

const requestSchema = z.union([
  z.object({ method: z.enum(["bash", "model"]), text: z.string() }),
  z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()) }),
]);
export type ContextRequest = z.infer<typeof requestSchema>;

export const evaluationSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("returned"),
    value: z.json().optional(),
    state: z.string(),
    logs: z.array(z.string()),
  }),
  /** The code made a `ctx` call that has no answer yet. It runs again once there is one. */
  z.object({ kind: z.literal("asked"), request: requestSchema }),
  z.object({ kind: z.literal("failed"), failure: codeFailureSchema }),
]);
export type Evaluation = z.infer<typeof evaluationSchema>;
