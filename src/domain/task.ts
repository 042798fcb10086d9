import { z } from "zod";
import type { FileTree } from "./files.js";

export const MAX_TASKS = 20_000;

/** Values may hold `${NAME}` or `${NAME:-default}`; they are filled in only when a sandbox opens. */
const variablesSchema = z.record(z.string(), z.string());

export const taskSettingsSchema = z.object({
  id: z.string(),
  /** Tasks of one family share a split, and count as one cluster in the statistics. */
  family: z.string(),
  instruction: z.string(),
  /** What `files.environment` is: the working directory's contents, or a Docker build context. */
  environment: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("files") }),
    z.object({ kind: z.literal("image"), image: z.string() }),
    z.object({ kind: z.literal("dockerfile"), buildTimeoutSeconds: z.number() }),
  ]),
  /** When absent: the image's working directory, or `/app`. */
  workdir: z.string().optional(),
  /** Names a mined task's toolchain and installed dependencies in Pawl's cache. */
  dependencies: z.string().optional(),
  cpus: z.number().optional(),
  memoryMb: z.number().optional(),
  variables: variablesSchema,
  agent: z.object({ timeoutSeconds: z.number().optional(), user: z.string().optional() }),
  verifier: z.object({
    timeoutSeconds: z.number(),
    user: z.string().optional(),
    variables: variablesSchema,
  }),
  solution: z.object({ variables: variablesSchema }),
});
export type TaskSettings = z.infer<typeof taskSettingsSchema>;

export type TaskFiles = {
  environment: FileTree;
  /** Holds `test.sh`. Goes to `/tests`, and only for grading. */
  tests: FileTree;
  /** Holds `solve.sh`, or is empty. Goes to `/solution`, and only for admission. */
  solution: FileTree;
};

export type Task = TaskSettings & { files: TaskFiles };

export type RejectedTask = { id: string; reason: string };

export const SPLITS = ["train", "validation", "test", "ood"] as const;
export type Split = (typeof SPLITS)[number];
