import { z } from "zod";

/** Version N comes of the self-update after round N. Version 0 is the one that the run began with. */
export const optimizerVersionSchema = z.object({
  version: z.number(),
  /** The version that it was made from. */
  parent: z.number(),
  /** For a `rejected` version, the last draft that was submitted. */
  harness: z.string(),
  state: z.enum([
    "adopted",
    "unchanged",
    "rejected",
    "awaiting approval",
    "declined",
    "rolled back",
  ]),
  /** Why it is not in use. */
  reason: z.string().optional(),
  /** Every draft that the gate sent back, and why. */
  sentBack: z.array(z.object({ harness: z.string(), reason: z.string() })),
});
export type OptimizerVersion = z.infer<typeof optimizerVersionSchema>;

export function initialVersion(harness: string): OptimizerVersion {
  return { version: 0, parent: 0, harness, state: "adopted", sentBack: [] };
}

/** Version 0 is never rolled back, so there always is one. */
export function versionInUse(versions: readonly OptimizerVersion[]): OptimizerVersion {
  return versions.findLast(({ state }) => state === "adopted") as OptimizerVersion;
}

export const toolRecordSchema = z.object({
  calls: z.number(),
  errors: z.number(),
  firstError: z.string().optional(),
});
export type ToolRecord = z.infer<typeof toolRecordSchema>;

/** How one candidate's conversation went. */
export const conductSchema = z.object({
  version: z.number(),
  /** `excused`: the model or the system stopped it, so it says nothing of the harness. */
  result: z.enum(["proposed", "no proposal", "excused"]),
  /** The hook or tool that ran into a limit, which ended the conversation. */
  stoppedBy: z.object({ file: z.string(), message: z.string() }).optional(),
  /** Fixed tools by name, the optimizer's own by file, and hooks as `hooks.js:NAME`. */
  tools: z.record(z.string(), toolRecordSchema),
  probes: z.number(),
  probeUnits: z.number(),
});
export type Conduct = z.infer<typeof conductSchema>;

/** What a version did in the rounds that it served. */
export type Scorecard = Pick<Conduct, "tools" | "probes" | "probeUnits"> & {
  rounds: number[];
  candidates: number;
  validProposals: number;
  /** Of the predicted fixes, those that were run again, and those that then passed. */
  predictions: { made: number; checked: number; cameTrue: number };
};

export const trialSchema = z.object({ objection: z.string().optional() });
export type Trial = z.infer<typeof trialSchema>;
