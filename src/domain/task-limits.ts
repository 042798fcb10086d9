import { InputError } from "./errors.js";
import { MAX_TASKS } from "./task.js";

const MEGABYTE = 2 ** 20;

/** `instruction.md` or `task.toml`. */
export const MAX_TEXT_BYTES = MEGABYTE;
/** Each of a task's `environment`, `tests` and `solution`. */
export const MAX_TREE_BYTES = 256 * MEGABYTE;
export const MAX_TREE_ENTRIES = 50_000;
/** All the tasks of a folder, since they are held in memory together. */
export const MAX_SUITE_BYTES = 2048 * MEGABYTE;
/** A file of rows, once decompressed. */
export const MAX_ROWS_BYTES = 256 * MEGABYTE;

export function megabytes(bytes: number): string {
  return `${bytes / MEGABYTE} MB`;
}

export function checkTaskCount(count: number, path: string): void {
  if (count === 0) throw new InputError(`${path}: there are no tasks in it`);
  if (count > MAX_TASKS) {
    throw new InputError(`${path}: it holds ${count} tasks, and the limit is ${MAX_TASKS}`);
  }
}
