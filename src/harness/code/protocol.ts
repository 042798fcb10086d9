import { z } from "zod";
import { codeFailureSchema } from "../../domain/journal.js";

export const CODE_LIMITS = {
  memoryMb: 128,
  /** Loop turns and function calls. Counting them gives the same verdict on a busy machine. */
  operations: 50_000_000,
  seconds: 10,
  resultCharacters: 8_000_000,
  stateCharacters: 256_000,
  contextCalls: 32,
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
  /** The results of its `ctx` calls so far, in order. */
  answers: readonly unknown[];
};

export const evaluationSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("returned"),
    value: z.json().optional(),
    state: z.string(),
    logs: z.array(z.string()),
  }),
  /** The code made a `ctx` call that has no answer yet. It runs again once there is one. */
  z.object({ kind: z.literal("asked"), method: z.enum(["bash", "model"]), argument: z.string() }),
  z.object({ kind: z.literal("failed"), failure: codeFailureSchema }),
]);
export type Evaluation = z.infer<typeof evaluationSchema>;
