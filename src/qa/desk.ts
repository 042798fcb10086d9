import type { Effects } from "../agent/effects.js";
import type { Role } from "../agent/loop.js";
import type { Purpose } from "../domain/episode.js";
import type { ExecutionRecord, Subject } from "../domain/finding.js";
import type { RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import type { TaskBench } from "../grading/task-bench.js";
import type { Lineage } from "../harness/lineage.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Observed, QaView } from "../store/qa-view.js";

export type Conversation = {
  purpose: Purpose;
  systemPrompt: string;
  /** Where its commands run, if it has a shell. */
  sandbox?: Sandbox;
  role(effects: Effects, maxTurns: number): Role;
};

/** All that QA works with. It has no other way to the store or to a model. */
export type Desk = {
  view: QaView;
  tasks: readonly RunTask[];
  lineage: Lineage;
  /** Given `graded`, it grades that task as the run does: by the run's grader, if it has one. */
  bench(task: Task, graded?: RunTask): Promise<TaskBench>;
  /** Of the run's grader, as this look began. Tests are version 0. */
  graderVersion: number;
  commandTimeoutSeconds: number;
  /** Absent when QA has no model. A conversation that was held before costs nothing. */
  converse: ((conversation: Conversation) => Promise<void>) | undefined;
};

export function harnessSubject(hash: string): Subject {
  return { kind: "harness", hash };
}

export function taskAt({ tasks }: Desk, position: number): RunTask {
  const task = tasks[position];
  if (!task) throw new Error(`There is no task at position ${position}.`);
  return task;
}

/** Where a record came from. Its split decides whether the optimizer may read it. */
export function originOf(
  desk: Desk,
  { id, task }: Observed,
): Pick<ExecutionRecord, "episode" | "task" | "split"> {
  return { episode: id, task: taskAt(desk, task).id, split: taskAt(desk, task).split };
}
