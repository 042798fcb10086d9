import { z } from "zod";

/** Path to text. Immutable once stored, and named by the hash of its sorted entries. */
export const harnessFilesSchema = z.record(z.string(), z.string());
export type HarnessFiles = Readonly<z.infer<typeof harnessFilesSchema>>;

export const HOOK_NAMES = [
  "systemPrompt",
  "beforeModel",
  "afterModel",
  "beforeTool",
  "afterTool",
  "turnEnd",
] as const;
export type HookName = (typeof HOOK_NAMES)[number];

/** How much of a harness took part in one episode. */
export const harnessUseSchema = z.object({
  /** Times that each skill was opened, each tool called, and each hook changed something. */
  counts: z.record(z.string(), z.number()),
  /** Calls of hooks and tools that threw, returned the wrong shape or hit a limit. */
  errors: z.number(),
});
export type HarnessUse = z.infer<typeof harnessUseSchema>;
