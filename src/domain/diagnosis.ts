import { z } from "zod";
import { outcomeSchema } from "./comparison.js";

/** A change to one step of an episode, before the steps are run again. */
export const perturbationSchema = z.object({
  /** One past the last step adds a step. */
  step: z.int().min(1),
  /** Runs in the step's place. Without it, the step is deleted. */
  command: z.string().optional(),
});
export type Perturbation = z.infer<typeof perturbationSchema>;

/** What grading found, in the terms that tell one failure from another. */
export const signatureSchema = z.object({
  outcome: outcomeSchema,
  failedTests: z.array(z.string()),
  errors: z.array(z.string()),
});
export type Signature = z.infer<typeof signatureSchema>;

export const replayReportSchema = signatureSchema.extend({
  /** Every repeat ended as the recorded episode did. */
  reproduced: z.boolean(),
  /** The repeats ended differently from each other. */
  flaky: z.boolean(),
  outcomes: z.array(outcomeSchema),
  /** Of the first repeat. */
  steps: z.array(
    z.object({ step: z.number(), command: z.string(), output: z.string(), exitCode: z.number() }),
  ),
});
export type ReplayReport = z.infer<typeof replayReportSchema>;

/** A replay of a training episode, and one with the optimizer's perturbation if it gave one. */
export const probeResultSchema = z.object({
  original: replayReportSchema,
  changed: replayReportSchema.optional(),
});

export const minimizationSchema = z.object({
  /** `omission`: doing nothing ends the same way, so no step is needed. */
  kind: z.enum(["commission", "omission", "unreproducible"]),
  outcome: outcomeSchema,
  steps: z.array(z.number()),
  totalSteps: z.number(),
  replays: z.number(),
  /** Equal steps gave different results. What varied was left out of the comparison. */
  flaky: z.boolean(),
  /** False if the limit on replays came first. The steps still reproduce the outcome. */
  minimal: z.boolean(),
  /** The kept steps' commands. */
  commands: z.array(z.string()),
  /** For an omission: the changes that a passing episode of the task made, and this one did not. */
  passingDidInstead: z.object({ episode: z.string(), commands: z.array(z.string()) }).optional(),
});
export type Minimization = z.infer<typeof minimizationSchema>;

export const attributionSchema = minimizationSchema.extend({
  suspect: z
    .object({
      step: z.number(),
      command: z.string(),
      /** Perturbing this step, and no other that was tried, made the episode pass, twice. */
      confirmed: z.boolean(),
      /** Absent when the step was deleted. */
      replacement: z.string().optional(),
      /** What the perturbation led to. */
      result: z.enum(["passes", "fails differently", "fails the same way"]),
      /** Other steps whose perturbation also passes. */
      alternatives: z.array(z.number()),
    })
    .optional(),
});
export type Attribution = z.infer<typeof attributionSchema>;

/** What one sweep's journals show, with no replay and no model call. Tasks are named by id. */
export const surveySchema = z.object({
  episodes: z.number(),
  passing: z.array(z.string()),
  /** Most tasks first. */
  modes: z.array(z.object({ name: z.string(), tasks: z.array(z.string()) })),
  friction: z.array(
    z.object({
      kind: z.string(),
      episodes: z.number(),
      failed: z.number(),
      examples: z.array(z.string()),
    }),
  ),
});
export type Survey = z.infer<typeof surveySchema>;

/** The names under which a run's diagnoses are stored. */
export const diagnosisKeys = {
  survey: (round: number): string => `survey/${round}`,
  attribution: (round: number, task: number): string => `attribution/${round}/${task}`,
  /** What the user had `minimize` or `attribute` find. */
  study: (depth: "minimize" | "attribute", episode: string): string => `${depth}/${episode}`,
  conduct: (round: number, number: number): string => `conduct/${round}/${number}`,
} as const;
