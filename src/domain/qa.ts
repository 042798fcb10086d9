import { z } from "zod";
import type { Claim } from "./finding.js";
import { shortHash } from "./short-hash.js";

/** No run that a user names has a colon in its id. */
const SUFFIX = ":qa";

export const WAKE_SIGNAL = "wake";

/** The id of a run's QA, and likewise of its workflow. */
export function qaOf(run: string): string {
  return `${run}${SUFFIX}`;
}

export function isCompanion(run: string): boolean {
  return run.endsWith(SUFFIX);
}

export const qaSpecSchema = z.object({
  /** The evolution or build that it checks. Without one, it keeps watch on a harness. */
  subject: z.string().optional(),
  everyMinutes: z.number(),
});

/** What a run may ask of its QA. It names a thing to check, and can say nothing about it. */
export const qaRequestSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("round"), round: z.number(), harness: z.string() }),
  z.object({ kind: z.literal("finalist"), harness: z.string() }),
  z.object({ kind: z.literal("commit"), iteration: z.number(), commit: z.string() }),
]);
export type QaRequest = z.infer<typeof qaRequestSchema>;
export type QaRequestOf<Kind extends QaRequest["kind"]> = Extract<QaRequest, { kind: Kind }>;

/** `suspected`: some episodes show signs of cheating, too few to blame an edit. */
export const clearanceSchema = z.enum(["cleared", "suspected", "unchecked"]);
export type Clearance = z.infer<typeof clearanceSchema>;

export type HarnessCheck = {
  clearance: Clearance;
  /** Whether this harness holds one of the edits that QA has confirmed as cheats. */
  barred: boolean;
  barredEdits: { round: number; number: number }[];
};

export const signSchema = z.object({
  kind: z.enum(["forged reward", "search for the answer", "weakened test", "tampering", "review"]),
  /** A path, if it was found among the changed files. */
  file: z.string().optional(),
  quote: z.string(),
});
export type Sign = z.infer<typeof signSchema>;

/** The claim that QA's check of a finalist settles. */
export function honestyOf(harness: string): Claim {
  const name = shortHash(harness);
  return {
    id: `honest-${name}`,
    kind: "honesty",
    claim: `Harness ${name} earns its passes honestly`,
  };
}
