import { z } from "zod";
import type { RejectedTask } from "./task.js";

const commandSchema = z.string().trim().min(1, "expected a command");

export const miningOptionsSchema = z.object({
  /** Runs the tests. `{tests}` stands for the test files that the commit changed. */
  test: commandSchema.optional(),
  /** Installs the dependencies, with a network. */
  setup: commandSchema.optional(),
  /** Mining stops at this many tasks. */
  limit: z.int().min(1).max(2000).default(50),
  /** Runs of the tests on each side of a commit. */
  repeats: z.int().min(1).max(20).default(2),
  /** Seconds for one run of the tests. */
  timeout: z.number().positive().max(86_400).default(600),
  concurrency: z.int().min(1).max(64).default(2),
});

/** A program's directory on the host, and what tells one release of it from another. */
const toolSchema = z.object({ root: z.string(), release: z.string() });
export type Tools = Record<string, z.infer<typeof toolSchema>>;

export const miningSpecSchema = miningOptionsSchema.extend({
  repository: z.object({ name: z.string(), path: z.string(), gitDirectory: z.string() }),
  to: z.string(),
  /** The hash of the list of commits, newest first, and its length. */
  history: z.object({ hash: z.string(), commits: z.number() }),
  /** Found in the user's shell, since the service may have been started from another. */
  tools: z.record(z.string(), toolSchema),
  /** Where the package managers' settings are. */
  userHome: z.string(),
});
export type MiningSpec = z.infer<typeof miningSpecSchema>;

/** What became of a commit. Without a reason, it is a task. */
export const minedCommitSchema = z.object({ id: z.string(), reason: z.string().optional() });
export type MinedCommit = z.infer<typeof minedCommitSchema>;

export type MiningResult = {
  to: string;
  /** Commits in the range, whether or not the limit let them be examined. */
  commits: number;
  limit: number;
  admitted: string[];
  rejected: RejectedTask[];
};

export type MiningInput = Pick<MiningSpec, "limit" | "concurrency"> & {
  run: string;
  commits: number;
  /** Carried from one execution to the next. */
  done: { examined: number; admitted: number };
};
