import { z } from "zod";
import { ablatedPartSchema, partEffectSchema } from "./ablation.js";
import { buildResultSchema, buildSpecSchema } from "./build.js";
import { comparisonSchema, outcomeSchema } from "./comparison.js";
import { budgetSchema, configSchema, executorSettingsSchema } from "./config.js";
import { gradingPlanSchema } from "./episode.js";
import { anchorSchema } from "./finding.js";
import { graderSpecSchema, testCheckSchema } from "./grader-settings.js";
import { miningSpecSchema } from "./mining.js";
import { clearanceSchema, qaSpecSchema } from "./qa.js";
import { SPLITS, type Split, taskLabelsSchema } from "./task.js";

export const runIdSchema = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,79}$/, "expected up to 80 letters, digits, dots, - and _");

export const runTaskSchema = z.object({
  id: z.string(),
  family: z.string(),
  ...taskLabelsSchema.shape,
  hash: z.string(),
  /** Absent outside evolutions. */
  split: z.enum(SPLITS).optional(),
  grading: gradingPlanSchema,
});
export type RunTask = z.infer<typeof runTaskSchema>;

export function splitSizes(tasks: readonly RunTask[]): Record<Split, number> {
  const sizes = { train: 0, validation: 0, test: 0, ood: 0, rollback: 0 };
  for (const { split } of tasks) if (split) sizes[split] += 1;
  return sizes;
}

/** Enough to know a key in a text, and too little to find it by. */
const keyPrintSchema = z.object({ length: z.int().positive(), hash: z.string() });
export type KeyPrint = z.infer<typeof keyPrintSchema>;

/** Fixed when a run starts. Its tasks and harnesses are in the store by hash. */
export const runSpecSchema = z.object({
  kind: z.enum([
    "evolution",
    "eval",
    "compare",
    "ablate",
    "import",
    "mining",
    "build",
    "qa",
    "grader",
  ]),
  build: buildSpecSchema.optional(),
  qa: qaSpecSchema.optional(),
  mining: miningSpecSchema.optional(),
  grader: graderSpecSchema.optional(),
  testCheck: testCheckSchema.optional(),
  config: configSchema.extend({
    executor: executorSettingsSchema,
    probeBudget: z.number().default(0),
  }),
  sandbox: z.enum(["docker", "bubblewrap"]),
  /** Names the Docker engine, since the service may have been started from another shell. */
  docker: z.record(z.string(), z.string()),
  /** The initial harness; for `compare`, the baseline and the candidate. */
  harnesses: z.tuple([z.string()], z.string()),
  /** The rule files as the user's disk lists them, which is the order that Claude Code reads them in. */
  ruleOrder: z.array(z.string()).optional(),
  /** What the user must know of the harnesses in order to read the result. */
  cautions: z.array(z.string()).optional(),
  /** Episodes of the other harnesses fork from those of the first, where they can. */
  forks: z.boolean().optional(),
  /** In `ablate`: what each harness after the first one lacks. */
  parts: z.array(ablatedPartSchema).optional(),
  /** What the adaptive protocol's search is given. */
  adaptive: z
    .object({
      seed: z.number(),
      sizes: z.object({ train: z.number(), validation: z.number() }),
      initial: z.object({ harness: z.string(), characters: z.number() }),
      rounds: z.number(),
      candidates: z.number(),
      episodes: z.number(),
      probeEpisodes: z.number(),
    })
    .optional(),
  /** Version 0 of the optimizer's own harness, in an evolution. */
  optimizerHarness: z.string().optional(),
  /** Where the run stands in an experiment. It begins once the run named by `after` has ended. */
  experiment: z
    .object({
      id: z.string(),
      cell: z.string(),
      position: z.number(),
      after: z.string().optional(),
    })
    .optional(),
  /** Of each task in `eval`, `compare` and an evolution's final test. */
  repeats: z.number(),
  /** Episodes kept back from the search for the final comparison. */
  reservedEpisodes: z.number(),
  estimatedEpisodes: z.number(),
  /** Names of the environment variables that the run needs. Values are never stored. */
  variables: z.array(z.string()),
  keyPrints: z.array(keyPrintSchema).optional(),
  /** Host paths that no sandbox may see. */
  hidden: z.array(z.string()),
  rejected: z.array(z.object({ id: z.string(), reason: z.string() })),
});
export type RunSpec = z.infer<typeof runSpecSchema>;

export const proposalSchema = z.object({
  harness: z.string(),
  summary: z.string(),
  /** What it changes in the harness that it would succeed. */
  edit: z.object({ description: z.string(), fingerprint: z.string() }),
  /** Positions of training tasks. */
  expectedFixes: z.array(z.number()),
  risks: z.array(z.number()),
  /** Tasks that `verify` saw this very harness fix. */
  verifiedFixes: z.array(z.number()),
  /** Training tasks whose episodes its author read, probed or was told the cause of. */
  studied: z.array(z.number()),
  /** The round whose harness the edit started from. */
  baseRound: z.number(),
});
export type Proposal = z.infer<typeof proposalSchema>;

const effectSchema = z.object({
  difference: z.number(),
  interval: z.tuple([z.number(), z.number()]),
});

export const fateCauseSchema = z.enum([
  "gains",
  "carried along",
  "cheats",
  "crashes",
  "harms",
  "never helped",
  "too small",
  "crowded out",
  "repeats",
]);
export type FateCause = z.infer<typeof fateCauseSchema>;

export const candidateSchema = z.object({
  number: z.number(),
  proposal: proposalSchema.optional(),
  /** Why there is no proposal. */
  failure: z.string().optional(),
  screening: z.object({ fixed: z.number(), broken: z.number(), errors: z.number() }).optional(),
  /** Under the adaptive protocol: how its edit stands. */
  race: effectSchema
    .extend({
      fate: z.enum(["kept", "dropped", "undecided"]),
      cause: fateCauseSchema.optional(),
      episodes: z.number(),
      /** The first round whose evidence was run with the edit. */
      firstHeld: z.number().optional(),
    })
    .optional(),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const roundSchema = z.object({
  round: z.number(),
  /** The harness that the next round builds on. */
  harness: z.string(),
  /** Under the adaptive protocol: the harness that its candidates edited. */
  parent: z.string().optional(),
  candidates: z.array(candidateSchema),
  winner: z.number().optional(),
  /** The winner's edit, and its validation sweep against the sweep of the harness before it. */
  edit: effectSchema.extend({ description: z.string() }).optional(),
  /** Why the round kept nothing. */
  discarded: z.string().optional(),
  validation: z
    .object({
      passed: z.number(),
      errors: z.number(),
      total: z.number(),
      /** Positions within the validation split, counting only flips that held on a rerun. */
      fixed: z.array(z.number()),
      broken: z.array(z.number()),
      unconfirmed: z.number(),
      /** Episodes in which the harness's own code failed. */
      harnessErrors: z.number(),
      label: z.enum(["initial", "effective", "harmful", "mixed", "inert"]),
    })
    .optional(),
});
export type Round = z.infer<typeof roundSchema>;

export const progressSchema = z.object({
  round: z.number(),
  rounds: z.number(),
  phase: z.enum([
    "starting",
    "training",
    "diagnosing",
    "evolving the grader",
    "regrading",
    "self-updating",
    "proposing",
    "racing",
    "screening",
    "validating",
    "selecting",
    "testing",
    "evaluating",
    "planning",
    "building",
    "verifying",
    "checking",
    "watching",
    "idle",
    "done",
  ]),
  /** The best harness so far. */
  best: z.string(),
  /** Of QA: where its ledger ended when it last looked. */
  anchor: anchorSchema.optional(),
});
export type Progress = z.infer<typeof progressSchema>;

export const pauseSchema = z.object({
  by: z.enum(["user", "budget", "configuration"]),
  /** The budget that was reached. */
  unit: budgetSchema.keyof().optional(),
  reason: z.string(),
  since: z.number(),
});
export type Pause = z.infer<typeof pauseSchema>;

export const CANCELLING = { by: "user", reason: "it is being cancelled" } as const;
export const USER_PAUSE = { by: "user", reason: "the user paused it" } as const;

export const harnessReportSchema = z.object({
  harness: z.string(),
  characters: z.number(),
  tokensPerEpisode: z.number(),
  /** For each skill, tool and hook: the episodes in which it was opened, called or had an effect. */
  use: z.record(z.string(), z.number()),
  /** Files that never reached the model. */
  unused: z.array(z.string()),
  /** The share of episodes that ran a check after their last edit. */
  checkedAfterLastEdit: z.number(),
  episodes: z.number(),
  episodesWithHarnessErrors: z.number(),
  firstError: z.object({ episode: z.string(), message: z.string() }).optional(),
});
export type HarnessReport = z.infer<typeof harnessReportSchema>;

export const groupingSchema = z.enum(["language", "repository"]);

/** What stands beside a gain: its price, where it came, and what plain retrying would have reached. */
const contextSchema = z.object({
  tokensPerTask: z.object({ baseline: z.number(), candidate: z.number() }),
  /** For each label that tells some tasks from others. `label` is null for tasks without it. */
  breakdown: z.partialRecord(
    groupingSchema,
    z.array(z.object({ label: z.string().nullable(), comparison: comparisonSchema })),
  ),
  baselinePassAtK: z.object({ k: z.number(), score: z.number() }),
});
export type GainContext = z.infer<typeof contextSchema>;

export const evolutionResultSchema = contextSchema.extend({
  harness: z.string(),
  initialHarness: z.string(),
  selectedRound: z.number(),
  stopReason: z.string(),
  /** What QA said of the selected harness. Absent if the run has no QA. */
  qa: clearanceSchema.optional(),
  test: comparisonSchema,
  /** Fewer than planned, if the test stopped early. */
  testRepeats: z.number(),
  ood: comparisonSchema.optional(),
  /** With `testLastRound`. */
  last: z.object({ harness: z.string(), test: comparisonSchema }).optional(),
  /** Earlier runs in this home that were tested on any of the same tasks. */
  earlierTestUses: z.number(),
  reports: z.array(harnessReportSchema),
});
export type EvolutionResult = z.infer<typeof evolutionResultSchema>;

export const episodeSummarySchema = z.object({
  id: z.string(),
  task: z.string(),
  purpose: z.string(),
  repeat: z.number(),
  outcome: outcomeSchema,
  reason: z.string().optional(),
  gradedInPlace: z.boolean(),
  restarts: z.number(),
  /** The episode that it forks from. */
  source: z.string().optional(),
});
export type EpisodeSummary = z.infer<typeof episodeSummarySchema>;

export const evalResultSchema = z.object({
  harness: z.string(),
  /** The share of episodes with a verdict that passed. Null if none has a verdict. */
  score: z.number().nullable(),
  errors: z.number(),
  episodes: z.array(episodeSummarySchema),
  reports: z.array(harnessReportSchema),
});
export type EvalResult = z.infer<typeof evalResultSchema>;

export const compareResultSchema = comparisonSchema.extend({
  ...contextSchema.shape,
  /** If the candidate's episodes were forks: how many changed nothing, and the model calls saved. */
  forks: z
    .object({ episodes: z.number(), carried: z.number(), sharedCalls: z.number() })
    .optional(),
  reports: z.array(harnessReportSchema),
});
export type CompareResult = z.infer<typeof compareResultSchema>;

export const ablateResultSchema = z.object({
  harness: z.string(),
  parts: z.array(partEffectSchema),
  reports: z.array(harnessReportSchema),
});
export type AblateResult = z.infer<typeof ablateResultSchema>;

export const conclusionSchema = z.union([
  z.object({ state: z.literal("completed"), ablate: ablateResultSchema }),
  z.object({ state: z.literal("completed"), evolution: evolutionResultSchema }),
  z.object({ state: z.literal("completed"), eval: evalResultSchema }),
  z.object({ state: z.literal("completed"), compare: compareResultSchema }),
  z.object({ state: z.literal("completed"), imported: z.object({ episode: z.string() }) }),
  z.object({ state: z.literal("completed"), mined: z.number() }),
  z.object({ state: z.literal("completed"), grader: z.literal("measured") }),
  z.object({ state: z.literal("completed"), build: buildResultSchema }),
  z.object({ state: z.literal("cancelled") }),
  z.object({ state: z.literal("failed"), error: z.string() }),
]);
export type Conclusion = z.infer<typeof conclusionSchema>;

export type Spend = {
  /** Executor episodes begun. */
  episodes: number;
  modelCalls: number;
  tokens: number;
  /** Null when a model that was called has no price. */
  usd: number | null;
  hours: number;
};
