import { z } from "zod";

/** `error` means that no verdict could be had. It is never a kind of `fail`. */
export const outcomeSchema = z.enum(["pass", "fail", "error"]);
export type Outcome = z.infer<typeof outcomeSchema>;

/** Every repeat of one task under each of two harnesses. */
export type PairedOutcomes = {
  task: string;
  family: string;
  baseline: readonly Outcome[];
  candidate: readonly Outcome[];
};

export const comparisonSchema = z.object({
  baseline: z.number(),
  candidate: z.number(),
  difference: z.number(),
  /** 95%. */
  interval: z.tuple([z.number(), z.number()]),
  /** Episodes without a verdict, on both sides. */
  errors: z.number(),
  errorsBySide: z.object({ baseline: z.number(), candidate: z.number() }).optional(),
  /** It is `undecided`, and would be `worse` with every error scored against the candidate. */
  errorsMayHideHarm: z.boolean().optional(),
  verdict: z.enum(["better", "worse", "undecided"]),
  /** Why the verdict is `undecided`, when noise is not the reason. */
  caveat: z.string().optional(),
  pValue: z.number(),
  tasks: z.number(),
  families: z.number(),
  /** Tasks that never passed under the baseline and always passed under the candidate. */
  fixed: z.array(z.string()),
  broken: z.array(z.string()),
  /** Tasks whose repeats disagree under at least one harness. */
  unstable: z.array(z.string()),
});
export type Comparison = z.infer<typeof comparisonSchema>;
