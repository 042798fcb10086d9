import { z } from "zod";
import { pathSchema } from "./files.js";
import { modelSettingsSchema } from "./model-settings.js";

const filesSchema = z
  .union([pathSchema, z.array(pathSchema)], { error: "expected a path, or a list of paths" })
  .transform((paths) => [paths].flat());

const guardsSchema = z.strictObject({
  /** A new detector must find a mistake, and spare the good anchors. */
  detectors: z.boolean().default(true),
  /** A grader must have an opinion on good and on bad anchors. */
  anchors: z.boolean().default(true),
  /** A grader may not always pass, fail or abstain. */
  verdicts: z.boolean().default(true),
  /** A round's harness is given up if it does worse on the rollback split. */
  rollback: z.boolean().default(true),
});
export type Guards = z.infer<typeof guardsSchema>;

export const graderSettingsSchema = z.strictObject({
  file: pathSchema,
  anchors: filesSchema.default(["anchors.jsonl"]),
  locked: filesSchema.default([]),
  /** Without labels. */
  outputs: filesSchema.default([]),
  /** Writes detectors and answers their questions. By default, the optimizer's. */
  model: modelSettingsSchema.optional(),
  judge: modelSettingsSchema.extend({ sample: z.int().min(1).max(1000).default(20) }).optional(),
  /** Of `grader evolve`, and of each grader phase of a run. 0 keeps the grader as it is. */
  rounds: z.int().min(0).max(100).default(4),
  /** The round of the harness after which the first grader phase comes. */
  firstPhase: z.int().min(0).default(0),
  /** Rounds of the harness from one grader phase to the next. */
  every: z.int().min(1).default(2),
  consensusWeight: z.number().min(0).max(10).default(1),
  sizePenalty: z.number().min(0).max(1).default(0.002),
  /** For each script. */
  timeoutSeconds: z.number().positive().max(3600).default(20),
  guards: guardsSchema.prefault({}),
});
export type GraderSettings = z.infer<typeof graderSettingsSchema>;

/** A run's grader and its items, by their hashes in the store. */
export const graderSpecSchema = z.object({
  start: z.string(),
  anchors: z.string(),
  outputs: z.string(),
  /** Only the final measurement reads it. */
  locked: z.string(),
});
export type GraderSpec = z.infer<typeof graderSpecSchema>;

/** `grader check` on the tasks' own tests. `labelled` is the hash of the user's solutions. */
export const testCheckSchema = z.object({ mutants: z.int(), labelled: z.string() });

/** When a run's grader phases come, and how long each is. */
export const coevolutionSchema = z.object({ rounds: z.int(), firstPhase: z.int(), every: z.int() });
export type Coevolution = z.infer<typeof coevolutionSchema>;

export function guardsOff(guards: Guards): string[] {
  return Object.entries(guards).flatMap(([name, on]) => (on ? [] : name));
}
