import { z } from "zod";
import { outcomeSchema } from "./comparison.js";

export const MAX_SPECIFICATION_CHARACTERS = 200_000;

export const buildSpecSchema = z.object({
  /** Its hash. The text is fixed when the build starts. */
  specification: z.string(),
  repository: z.string(),
  branch: z.string(),
  base: z.string(),
  /** `packages` is the hash of the links to them that go in the working directory. */
  installed: z
    .object({
      dependencies: z.string(),
      variables: z.record(z.string(), z.string()),
      packages: z.string(),
    })
    .optional(),
});
export type BuildSpec = z.infer<typeof buildSpecSchema>;

const lineSchema = z.string().trim().min(1).max(2000);

export const planSchema = z.object({
  priorities: z
    .array(z.object({ goal: lineSchema, findings: z.array(z.string()).max(20).default([]) }))
    .min(1)
    .max(3),
  preserve: z.array(lineSchema).max(20).default([]),
  acceptance: z.array(lineSchema).max(20).default([]),
});
export type Plan = z.infer<typeof planSchema>;

/** `checks` is the hash of QA's claims and checks as the planner saw them. */
export const stageSchema = z.object({
  iteration: z.number(),
  parent: z.string(),
  plan: planSchema,
  checks: z.string(),
  at: z.number(),
});
export type Stage = z.infer<typeof stageSchema>;

export const iterationSchema = z.object({
  iteration: z.number(),
  commit: z.string(),
  plan: planSchema,
  episode: z.string(),
  /** By the planner's acceptance checks, which close no finding. */
  outcome: outcomeSchema,
  changedFiles: z.array(z.string()),
  /** Why the branch was not moved to the commit. */
  branchProblem: z.string().optional(),
});
export type Iteration = z.infer<typeof iterationSchema>;

export const buildKeys = {
  stage: (iteration: number): string => `stage/${iteration}`,
  iterations: "iteration/",
  iteration: (iteration: number): string => `iteration/${iteration}`,
} as const;

export const buildResultSchema = z.object({
  /** QA holds passing evidence for every claim at `commit`. */
  done: z.boolean(),
  commit: z.string(),
  branch: z.string(),
  iterations: z.number(),
  stopReason: z.string(),
});
export type BuildResult = z.infer<typeof buildResultSchema>;
