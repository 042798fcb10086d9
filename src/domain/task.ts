import { z } from "zod";
import type { FileTree } from "./files.js";

export const MAX_TASKS = 20_000;

/** Values may hold `${NAME}` or `${NAME:-default}`; they are filled in only when a sandbox opens. */
const variablesSchema = z.record(z.string(), z.string());

/** What reports group tasks by, and what a split by date orders them by. */
export const taskLabelsSchema = z.object({
  language: z.string().optional(),
  repository: z.string().optional(),
  /** ISO 8601, in UTC. */
  createdAt: z.string().optional(),
});
export type TaskLabels = z.infer<typeof taskLabelsSchema>;

/** The tests by which SWE-bench's rule decides a task, and the name of the parser for their log. */
const listedTestsSchema = z.object({
  parser: z.string(),
  failToPass: z.array(z.string()),
  passToPass: z.array(z.string()),
  /** SWE-rebench V2 compares names without the durations that some runners put in them. */
  ignoreDurations: z.boolean(),
});
export type ListedTests = z.infer<typeof listedTestsSchema>;

/** An MCP server that speaks over its standard streams. */
const taskServerSchema = z.object({
  name: z.string(),
  command: z.string(),
  args: z.array(z.string()),
});
export type TaskServer = z.infer<typeof taskServerSchema>;

export const taskSettingsSchema = z.object({
  id: z.string(),
  /** Tasks of one family share a split, and count as one cluster in the statistics. */
  family: z.string(),
  ...taskLabelsSchema.shape,
  instruction: z.string(),
  /** `files.environment` is the build context of a `dockerfile`, else files for the working directory. */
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
  servers: z.array(taskServerSchema).optional(),
  /** A directory of the sandbox whose subfolders are skills. */
  skillsDirectory: z.string().optional(),
  agent: z.object({ timeoutSeconds: z.number().optional(), user: z.string().optional() }),
  verifier: z.object({
    timeoutSeconds: z.number(),
    user: z.string().optional(),
    variables: variablesSchema,
    /** It gets no network, whatever the user allows. */
    offline: z.boolean().optional(),
    /** The solution runs in another process than the tests, and cannot read them. */
    apart: z.boolean().optional(),
    /** Present if the task is graded as SWE-bench's are: on a patch, and by its tests' log. */
    listedTests: listedTestsSchema.optional(),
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

const BARE_VERIFIER_SECONDS = 3600;

/** A task that only opens a sandbox on some files. */
export function bareTask(id: string, environment: FileTree): Task {
  return {
    id,
    family: id,
    instruction: "",
    environment: { kind: "files" },
    variables: {},
    agent: {},
    verifier: { timeoutSeconds: BARE_VERIFIER_SECONDS, variables: {} },
    solution: { variables: {} },
    files: { environment, tests: [], solution: [] },
  };
}

export type RejectedTask = { id: string; reason: string };

export const SPLITS = ["train", "validation", "test", "ood", "rollback"] as const;
export type Split = (typeof SPLITS)[number];
