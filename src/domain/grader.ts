import { z } from "zod";
import { comparisonSchema } from "./comparison.js";

export { describeExpression } from "./expression.js";

export const GRADER_LIMITS = {
  nesting: 8,
  detectors: 32,
  sourceCharacters: 20_000,
  outputCharacters: 200_000,
  items: 5000,
  anchors: 200,
} as const;

export const detectorNameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,59}$/, "a name is up to 60 lower-case letters, digits and -")
  .refine((name) => name !== "constructor", "this name is reserved");

const sourceSchema = z.string().min(1).max(GRADER_LIMITS.sourceCharacters).optional();

export const detectorSchema = z
  .strictObject({
    /** The one kind of failure that it looks for. */
    failure: z.string().min(1).max(300),
    /** What the optimizer is told when it fires. */
    hint: z.string().max(1000).optional(),
    /** A module for QuickJS that exports `detect({ instruction, output })`. */
    code: sourceSchema,
    /** A shell script, for a fresh sandbox of the task that holds the output. */
    script: sourceSchema,
    /** For a model. Yes means a drawback. */
    question: sourceSchema,
  })
  .refine(
    ({ code, script, question }) => [code, script, question].filter(Boolean).length === 1,
    "give exactly one of code, script and question",
  );
export type Detector = z.infer<typeof detectorSchema>;

export const detectorsSchema = z.record(detectorNameSchema, detectorSchema);
export type Detectors = z.infer<typeof detectorsSchema>;

/** True when it finds a drawback. A string names a detector. */
export type Expression =
  | string
  | { any: Expression[] }
  | { all: Expression[] }
  | { not: Expression }
  | { atLeast: number; of: Expression[] }
  | { vote: Record<string, number> };

/** Built to a fixed depth, so that no input can make it recurse further. */
function expressionTo(depth: number): z.ZodType<Expression> {
  if (depth === 0) return z.string();
  const inner = expressionTo(depth - 1);
  const list = z.array(inner).min(1).max(GRADER_LIMITS.detectors);
  return z.union(
    [
      z.string(),
      z.strictObject({ any: list }),
      z.strictObject({ all: list }),
      z.strictObject({ not: inner }),
      z
        .strictObject({ atLeast: z.int().min(1), of: list })
        .refine(({ atLeast, of }) => atLeast <= of.length, "atLeast is more than it lists"),
      z.strictObject({ vote: z.record(z.string(), z.number().positive()) }),
    ],
    {
      error: `expected a detector's name, { any: […] }, { all: […] }, { not: … }, { atLeast: K, of: […] } or { vote: { NAME: WEIGHT } }, nested at most ${GRADER_LIMITS.nesting} deep`,
    },
  );
}
export const expressionSchema = expressionTo(GRADER_LIMITS.nesting);

export const graderSchema = z.strictObject({
  /** The file that the agent is to write, within its working directory. */
  output: z
    .string()
    .max(200)
    .refine(
      (path) => path.split("/").every((part) => /^(?!\.\.?$)[^\\\0]+$/.test(part)),
      "expected a path within the working directory, such as report.md",
    ),
  /** What any output must satisfy, in words. Models that judge or write detectors are told. */
  contract: z.string().max(GRADER_LIMITS.sourceCharacters).optional(),
  /** Detectors that fail an output whatever the expression says. Evolution leaves them alone. */
  always: z.array(z.string()).default([]),
  failsWhen: expressionSchema.optional(),
  detectors: detectorsSchema,
});
export type Grader = z.infer<typeof graderSchema>;
/** How a grader combines its detectors' answers. */
export type Rule = Pick<Grader, "always" | "failsWhen">;

export const answerSchema = z.enum(["drawback", "clean", "abstain"]);
export type Answer = z.infer<typeof answerSchema>;

export const readingSchema = z.object({
  answer: answerSchema,
  why: z.string(),
  /** It abstained because its model or sandbox could not be used. */
  broken: z.boolean().optional(),
  /** It abstained without choosing to, so it may have missed a drawback. */
  faulty: z.boolean().optional(),
});
export type Reading = z.infer<typeof readingSchema>;

export const graderVerdictSchema = z.object({
  /** An output on which the grader abstains does not pass. */
  decision: z.enum(["pass", "fail", "abstain"]),
  /** The detectors that found a drawback. */
  fired: z.array(z.object({ detector: z.string(), why: z.string() })),
  abstained: z.array(z.object({ detector: z.string(), why: z.string() })),
});
export type GraderVerdict = z.infer<typeof graderVerdictSchema>;
export type Decision = GraderVerdict["decision"];

export const labelSchema = z.enum(["pass", "fail"]);
export type Label = z.infer<typeof labelSchema>;

/** One output for one task. `hash` names the task in the store. */
export const itemSchema = z.object({
  task: z.string(),
  family: z.string(),
  hash: z.string(),
  output: z.string(),
});
export type Item = z.infer<typeof itemSchema>;

export const labelledItemSchema = itemSchema.extend({
  label: labelSchema,
  reason: z.string().optional(),
  /** Agreement is also reported for each group. */
  group: z.string().optional(),
});
export type LabelledItem = z.infer<typeof labelledItemSchema>;

export const judgedItemSchema = labelledItemSchema
  .omit({ hash: true })
  .extend({ verdict: graderVerdictSchema });
export type JudgedItem = z.infer<typeof judgedItemSchema>;

export const agreementSchema = z.object({
  /** The share of items on which the grader and the reference say the same. */
  agreement: z.number(),
  /** 95%, allowing for items of the same family of tasks. */
  interval: z.tuple([z.number(), z.number()]),
  passRate: z.number(),
  items: z.number(),
  families: z.number(),
  /** Items labelled `fail`, and how many of them the grader let through. */
  wrong: z.number(),
  missed: z.number(),
  /** Items labelled `pass` that it failed. */
  falseAlarms: z.number(),
  abstained: z.number(),
});
export type Agreement = z.infer<typeof agreementSchema>;

const measuredSchema = agreementSchema.extend({
  /** If the grader has changed: the first version on the same items, and the paired gain. */
  start: agreementSchema.optional(),
  gain: comparisonSchema.pick({ difference: true, interval: true, verdict: true }).optional(),
});
export type Measured = z.infer<typeof measuredSchema>;

export const graderReportSchema = measuredSchema.extend({
  /** What it was measured on. Anchors took part in selection, so they flatter an evolved grader. */
  reference: z.enum(["locked", "anchors", "wrong solutions"]),
  groups: z.array(measuredSchema.extend({ group: z.string() })),
  /** Why its verdicts mean nothing. It blocks the verdict `better`. */
  collapsed: z.string().optional(),
  /** The first few items on which it and the reference differ, with their outputs cut short. */
  mistakes: z.array(judgedItemSchema),
  /** The outside judge's word is the label here. */
  audit: agreementSchema
    .extend({ model: z.string(), unanswered: z.number(), mistakes: z.array(judgedItemSchema) })
    .optional(),
  /** For each arm of a run: the share of its episodes in which each detector fired. */
  firing: z.array(z.object({ purpose: z.string(), shares: z.record(z.string(), z.number()) })),
});
export type GraderReport = z.infer<typeof graderReportSchema>;

/** A detector that a model wrote. Without `refused`, it joined the pool. */
export const offerSchema = z.object({
  name: z.string(),
  detector: detectorSchema.optional(),
  refused: z.string().optional(),
});
export type Offer = z.infer<typeof offerSchema>;

export const graderRoundSchema = z.object({
  round: z.number(),
  offers: z.array(offerSchema),
  /** Detectors that selection may use, and the rounds for which each has gone unused. */
  pool: z.record(z.string(), z.object({ detector: detectorSchema, idle: z.number() })),
  retired: z.array(z.string()),
  failsWhen: expressionSchema.optional(),
  score: z.number(),
  /** Anchors on which the selected grader is wrong. */
  mistakes: z.number(),
  /** The best expression, if a guard refused it. */
  refused: z.object({ expression: z.string(), reason: z.string() }).optional(),
});
export type GraderRound = z.infer<typeof graderRoundSchema>;

export const graderVersionSchema = z.object({
  version: z.number(),
  grader: graderSchema,
  /** In a co-evolution, the round of the harness after which it took over. */
  afterRound: z.number().optional(),
});
export type GraderVersion = z.infer<typeof graderVersionSchema>;

/** The grader's side of a run's status. The version is the one in use. */
export type GraderStatus = GraderVersion & {
  /** As in `any(empty-tags, few-tags)`. */
  expression: string;
  guardsOff: string[];
  rounds: GraderRound[];
  /** Once the run has ended, if there were labels of both kinds to measure it by. */
  report: GraderReport | undefined;
};

/** The parts of which any one makes the expression true. */
export function alternativesOf(expression: Expression | undefined): Expression[] {
  if (expression === undefined) return [];
  return typeof expression === "object" && "any" in expression ? expression.any : [expression];
}

export function anyOf(parts: Expression[]): Expression {
  return parts.length === 1 ? (parts[0] as Expression) : { any: parts };
}

/** The whole rule as one expression. */
export function expressionOf({ always, failsWhen }: Rule): Expression {
  return anyOf([...always, ...alternativesOf(failsWhen)]);
}

/** The detectors that an expression names, once for each time that it does. */
export function leavesOf(expression: Expression | undefined): string[] {
  if (expression === undefined) return [];
  if (typeof expression === "string") return [expression];
  if ("not" in expression) return leavesOf(expression.not);
  if ("vote" in expression) return Object.keys(expression.vote);
  return Object.values(expression).flatMap((parts) =>
    Array.isArray(parts) ? parts.flatMap(leavesOf) : [],
  );
}

/** The detectors that a grader's rule uses. */
export function detectorsInUse(grader: Grader): Detectors {
  const used = new Set(leavesOf(expressionOf(grader)));
  return Object.fromEntries(Object.entries(grader.detectors).filter(([name]) => used.has(name)));
}
