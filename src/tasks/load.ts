import { stat } from "node:fs/promises";
import { InputError } from "../domain/errors.js";
import type { RejectedTask, Task } from "../domain/task.js";
import { readHarborTasks } from "./harbor.js";
import { sortedById } from "./order.js";
import { readRowFile } from "./row-file.js";
import { parseRows } from "./rows.js";

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such folder",
  EACCES: "permission denied",
};

export type LoadedTasks = { tasks: Task[]; rejected: RejectedTask[] };

/** Reads a folder of Harbor tasks, one task's folder, or a file of rows. Both lists are sorted. */
export async function loadTasks(path: string, needsTests = true): Promise<LoadedTasks> {
  const found = sortedById(await readTasks(path, needsTests).catch(blameFile));
  return {
    tasks: found.filter((task): task is Task => !("reason" in task)),
    rejected: found.filter((task) => "reason" in task),
  };
}

async function readTasks(path: string, needsTests: boolean): Promise<(Task | RejectedTask)[]> {
  if ((await stat(path)).isDirectory()) return readHarborTasks(path, needsTests);
  return parseRows(await readRowFile(path), path);
}

function blameFile(error: NodeJS.ErrnoException): never {
  if (error.path === undefined) throw error;
  throw new InputError(`${error.path}: ${FILE_PROBLEMS[error.code ?? ""] ?? error.message}`);
}
