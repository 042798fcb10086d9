import type { Budget } from "./config.js";
import type { Arm } from "./episode.js";
import type { Coevolution } from "./grader-settings.js";
import type { Progress, RunSpec } from "./run.js";
import type { Split } from "./task.js";

/** The names under which the client reaches a run's workflow. */
export const PROGRESS_QUERY = "progress";
export const PAUSE_UPDATE = "pause";
export const RESUME_UPDATE = "resume";

/** Short, since a workflow task that a killed worker held waits this long for another. */
export const WORKFLOW_TASK_TIMEOUT_MS = 5000;

/** In a workflow's own code these fail the run. Temporal would retry them without end. */
export const WORKFLOW_BUGS = ["TypeError", "RangeError", "ReferenceError"];

export type ResumeRequest = {
  /** Replaces the limits that it names. */
  budget?: Budget | undefined;
  rounds?: number | undefined;
  /** End the search now, and spend what was set aside on the final test. */
  finish?: boolean | undefined;
};

export type RunInput = {
  run: string;
  concurrency: number;
  repeats: number;
  progress: Progress;
  /** Present if a grader judges the episodes. */
  grader?: Coevolution | undefined;
};

export type MeasurementInput = RunInput & { arms: Arm[]; taskCount: number; forks: boolean };

export type EvolutionInput = RunInput & {
  initialHarness: string;
  /** A run's tasks are ordered by split, so their sizes give every task's position. */
  sizes: Record<Split, number>;
  candidates: number;
  /** Absent under the `paper` protocol. */
  adaptive: RunSpec["adaptive"];
  selfEvolution: boolean;
  testLastRound: boolean;
  hasQa: boolean;
  /** A run that must end first. */
  after: string | undefined;
  /** The user ended the search just before the workflow continued as new. */
  finishRequested?: boolean;
};

export type QaInput = Pick<RunInput, "run" | "progress"> & { wakeEveryMs: number };

/** `commit` is what `iteration` made, or the base. */
export type BuildInput = Pick<RunInput, "run" | "progress"> & {
  branch: string;
  commit: string;
  iteration: number;
};
