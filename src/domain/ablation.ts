import { z } from "zod";
import { comparisonSchema } from "./comparison.js";

export const ablatedPartSchema = z.object({
  kind: z.enum(["rule", "page", "skill", "command", "subagent", "tool", "server", "hook"]),
  /** Such as `AGENTS.md:12`, `skills/review` or `hooks.js:beforeTool`. */
  name: z.string(),
  text: z.string(),
});
export type AblatedPart = z.infer<typeof ablatedPartSchema>;

export const partEffectSchema = ablatedPartSchema.extend({
  effect: z.enum(["helps", "hurts", "does nothing", "undecided"]),
  /** The baseline is the harness without the part, and the candidate is the whole harness. */
  comparison: comparisonSchema,
  /** What having the part adds to an episode. */
  tokens: z.number(),
  /** Where Pawl can see it: the episodes in which it was opened, called or changed something. */
  usedIn: z.number().optional(),
});
export type PartEffect = z.infer<typeof partEffectSchema>;
