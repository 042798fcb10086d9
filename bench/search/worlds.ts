import { z } from "zod";

const share = z.number().min(0).max(1);
const spread = z.number().min(0);
const count = z.number().int().min(1).max(100_000);

/** A harness has a logit of passing for each task, and an edit shifts those logits. */
export const parametersSchema = z.strictObject({
  /** The mean and spread of the initial harness's logits. */
  mu: z.number(),
  sigma: spread,
  /** The mean and spread, over edits, of the shift that an edit gives to all tasks alike. */
  edit: z.number(),
  editSd: spread,
  /** The spread, over tasks, of one edit's shift. */
  inter: spread,
  /** A further shift on the training tasks that the edit's author studied. */
  overfit: z.number().default(1),
  /** The share of tasks that an edit shifts at all. */
  reach: share.default(1),
  /** The mean share of the tasks that always failed which an edit makes easy. */
  unlock: share.default(0),
  /** The share of pairs of edits that touch the same lines. */
  conflict: share.default(1 / 3),
  /** The share of edits that repeat an earlier idea. An idea counts once in a harness. */
  overlap: share.default(0),
  /** The share of edits that are hooks, and the share of episodes in which a hook acts. */
  hooks: share.default(0),
  hookActs: share.positive().default(0.3),
  train: count.default(110),
  validation: count.default(50),
  test: count.default(108),
  slots: count.default(24),
});
export type Parameters = z.infer<typeof parametersSchema>;

/** Fitted to the per-task outcomes that the VERSE authors released. */
const calibrated = { mu: -2.3, sigma: 5, edit: 0.05, editSd: 0.4, inter: 0.4 };

const definitions: Record<string, z.input<typeof parametersSchema>> = {
  calibrated,
  harmful: { ...calibrated, edit: -0.25 },
  rough: { ...calibrated, inter: 1 },
  overfit: { ...calibrated, overfit: 6 },
  noisy: { mu: -1, sigma: 2, edit: 0.02, editSd: 0.2, inter: 0.2 },
  inert: { ...calibrated, edit: 0, editSd: 0, inter: 0, overfit: 0 },
  narrow: { ...calibrated, reach: 0.05, edit: 1.5, editSd: 3, inter: 1 },
  unlocking: { ...calibrated, unlock: 0.04, edit: -0.05, editSd: 0.1, inter: 0.2 },
  conflicting: { ...calibrated, conflict: 1 },
  overlapping: { ...calibrated, overlap: 0.6 },
  hooks: { ...calibrated, hooks: 0.5 },
  "tasks-30": { ...calibrated, train: 20, validation: 10 },
  "tasks-80": { ...calibrated, train: 55, validation: 25 },
  "tasks-400": { ...calibrated, train: 275, validation: 125 },
  "tasks-1000": { ...calibrated, train: 690, validation: 310 },
};

export const WORLDS: ReadonlyMap<string, Parameters> = new Map(
  Object.entries(definitions).map(([name, values]) => [name, parametersSchema.parse(values)]),
);
