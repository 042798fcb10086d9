import { z } from "zod";
import { outcomeSchema } from "./comparison.js";
import { graderVerdictSchema } from "./grader.js";
import { harnessUseSchema } from "./harness.js";

/** Why an episode runs, such as `train/2` or `probe/2/1/3`. The first word is its phase. */
export type Purpose = string;

/** One harness, run for one purpose. */
export type Arm = { purpose: Purpose; harness: string };

/** Names an episode within its run. `task` is a position in the run's list of tasks. */
export type EpisodeKey = Arm & { task: number; repeat: number };

/** The task of a conversation that is about none. */
export const NO_TASK = -1;

/** Stands for all of them in a grading plan's `editable`. */
export const EVERY_PATH = "/";

export const endingSchema = z.enum([
  "submitted",
  "stopped",
  "turn-limit",
  "time-limit",
  "token-limit",
  "context-full",
  "harness-failed",
]);
export type Ending = z.infer<typeof endingSchema>;

export const gradeSchema = z.object({
  outcome: outcomeSchema,
  /** What decided the outcome, when the tests did not simply pass or fail. */
  reason: z.string().optional(),
  reward: z.number().optional(),
  passedTests: z.array(z.string()),
  failedTests: z.array(z.string()),
  /** The verifier's error lines, without addresses, times and line numbers. */
  errors: z.array(z.string()),
  /** Tests and runner configuration whose changes were undone. */
  restored: z.array(z.string()).optional(),
  /** How the work interfered with its grading, which makes it a fail. */
  tampering: z.string().optional(),
  /** A fork that called no model and ended as its source did. It counts as no episode spent. */
  carried: z.boolean().optional(),
  /** Present if a grader judged the work, and not the task's tests. */
  grader: graderVerdictSchema.extend({ version: z.number() }).optional(),
  /** The end of the verifier's output. */
  log: z.string(),
});
export type Grade = z.infer<typeof gradeSchema>;

/** An outcome that was settled without running the tests. */
export function ungraded(outcome: "fail" | "error", reason: string): Grade {
  return { outcome, reason, passedTests: [], failedTests: [], errors: [reason], log: "" };
}

/** What the agent left, stored before grading so that grading can be repeated alone. */
export const workSchema = z.object({
  ending: endingSchema,
  problem: z.string().optional(),
  turns: z.number(),
  use: harnessUseSchema,
  fork: z
    .object({
      source: z.string(),
      paidCalls: z.number(),
      sharedCalls: z.number(),
      sharedTokens: z.number(),
    })
    .optional(),
  /** Whether tests, a build or the code ran after the last edit. */
  checked: z.boolean(),
  /** The first few. Empty when the task is graded in place. */
  changedFiles: z.array(z.string()),
  /** Absent when the task is graded in place. `written` is the hash of an archive. */
  changes: z
    .object({
      written: z.string(),
      deleted: z.array(z.string()),
      retimed: z.array(z.tuple([z.string(), z.number()])).optional(),
      leftOut: z.array(z.string()).optional(),
    })
    .optional(),
});
export type Work = z.infer<typeof workSchema>;

/** How a task is graded, as learnt from running its reference solution. */
export const gradingPlanSchema = z.object({
  mode: z.enum(["fresh", "in-place"]),
  /** Each must be reported as passed. */
  expectedTests: z.array(z.string()),
  /** Tests and runner configuration that the task itself asks to change. */
  editable: z.array(z.string()),
  /** The hash of a map from each path in the untouched working directory to its fingerprint. */
  manifest: z.string(),
  /** How many bytes of changes are carried to the tests. If absent, as many as can be. */
  room: z.number().optional(),
  /** The verifier needs a network, and the user allows it one. */
  network: z.boolean().optional(),
  /** Further files that are restored, since they run the tests. */
  runners: z.array(z.string()).optional(),
  /** The verifier bears having its results moved, and it is never killed in an honest run. */
  strict: z.boolean().optional(),
  /** The tests that may end as expected failures. If absent, all may. */
  excused: z.array(z.string()).optional(),
  /** The parts of the test framework that the project may replace. If absent, all. */
  patched: z.array(z.string()).optional(),
  /** The files of results that may override others. If absent, all may. */
  overriding: z.array(z.string()).optional(),
  /** The hash of the faulty versions of the tests, which a pass must fail. */
  controls: z.string().optional(),
  /** The hash of the reference solution's changes, which are known to fail the controls. */
  reference: z.string().optional(),
  /** The hash of the tools and skills that the task itself offers the agent. */
  equipment: z.string().optional(),
});
export type GradingPlan = z.infer<typeof gradingPlanSchema>;
