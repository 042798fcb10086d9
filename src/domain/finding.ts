import { z } from "zod";
import { SPLITS } from "./task.js";

/** The exact thing that was checked. */
export const subjectSchema = z.object({ kind: z.enum(["harness", "commit"]), hash: z.string() });
export type Subject = z.infer<typeof subjectSchema>;

const recordSchema = z.object({
  type: z.enum(["episode", "regrade", "command", "file", "review"]),
  observation: z.string(),
  command: z.string().optional(),
  episode: z.string().optional(),
  task: z.string().optional(),
  split: z.enum(SPLITS).optional(),
});
export type ExecutionRecord = z.infer<typeof recordSchema>;

export const bundleSchema = z.object({
  /** Names the observation, so that it counts once however often it is offered. */
  key: z.string(),
  subject: subjectSchema,
  verdict: z.enum(["supports", "contradicts", "inconclusive"]),
  /** It is no single draw that luck could explain, and settles the finding alone. */
  decisive: z.boolean().optional(),
  /** The earlier bundles rested on a grader that has been replaced, and count no longer. */
  voids: z.boolean().optional(),
  summary: z.string(),
  records: z.array(recordSchema),
});
export type Bundle = z.infer<typeof bundleSchema>;

export const claimSchema = z.object({
  id: z.string(),
  kind: z.enum(["fix", "solves", "honesty", "regrade", "requirement"]),
  claim: z.string(),
  /** The position of the task that it is about. */
  task: z.number().optional(),
  /** The edit that it is about. */
  edit: z.object({ round: z.number(), number: z.number() }).optional(),
  /** No harness that holds the edit may be selected. */
  barred: z.boolean().optional(),
  /** A shell script that ends with status 0 if the claim holds. */
  check: z.string().optional(),
});
export type Claim = z.infer<typeof claimSchema>;

export const standingSchema = z.object({
  status: z.enum(["open", "closed", "reopened"]),
  /** Observations against the status, less those for it, since this was last zero. */
  doubt: z.number(),
});
export type Standing = z.infer<typeof standingSchema>;

/** One link of the ledger: a finding as it stood after a bundle. */
export const ledgerEntrySchema = z.object({
  ...claimSchema.shape,
  ...standingSchema.shape,
  latest: bundleSchema.pick({ key: true, subject: true, verdict: true, summary: true }),
  at: z.number(),
  bundle: z.string(),
  previous: z.string(),
});
export type LedgerEntry = z.infer<typeof ledgerEntrySchema>;

/** The end of the ledger. QA's workflow keeps a copy, so the store alone cannot rewrite history. */
export const anchorSchema = z.object({ entries: z.number(), hash: z.string() });
export type Anchor = z.infer<typeof anchorSchema>;

/** A finding as the optimizer is shown it. */
export const contradictionSchema = z.object({
  ...claimSchema.pick({ claim: true, barred: true }).shape,
  records: z.array(recordSchema),
});
export type Contradiction = z.infer<typeof contradictionSchema>;

export type Evidence = Bundle & { hash: string; at: number };

export type Finding = Claim &
  Standing & {
    /** What the latest evidence is about. */
    subject: Subject;
    /** Open for want of evidence, and not because any speaks against it. */
    gap: boolean;
    /** All its bundles. */
    observations: number;
    /** The latest bundles, and each one that changed the status. Oldest first. */
    evidence: Evidence[];
    /** Each status that it has had. `evidence` is the hash of the bundle that brought it. */
    history: { status: Standing["status"]; at: number; subject: Subject; evidence: string }[];
  };

export function isGap({ status, latest }: LedgerEntry): boolean {
  return status === "open" && latest.verdict !== "contradicts";
}

/** Whether the claim is closed, in no doubt, and was last seen to hold of this very thing. */
export function holdsAt(
  hash: string,
  { status, doubt, latest }: Pick<LedgerEntry, "status" | "doubt" | "latest">,
): boolean {
  const isFresh = latest.subject.hash === hash && latest.verdict === "supports";
  return status === "closed" && doubt === 0 && isFresh;
}

/** A line of an index that a model reads. */
export function describeStanding(entry: LedgerEntry): string {
  const { id, status, claim, latest } = entry;
  return `- ${id} (${isGap(entry) ? "gap" : status}): ${claim}${status === "closed" ? "" : `. Latest: ${latest.summary}`}`;
}
