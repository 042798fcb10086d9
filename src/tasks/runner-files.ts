import { posix } from "node:path";
import { type FileEntry, type FileTree, textFile } from "../domain/files.js";
import type { Task } from "../domain/task.js";

const MOST_FILES = 4;
const LARGEST_SCRIPT = 2 ** 16;
export const MAKEFILE = /(^|\/)(GNU)?[Mm]akefile$/;
const CHECKER = /(^|[^a-z])(check|test|verif|grade|judge)[^/]*$/i;

/**
 * The files of the working directory that do the verifier's checking for it. Of those that its
 * scripts name, they are the ones that say so by their name, or that pass the task when emptied.
 */
export async function runnerFiles(
  { files, instruction }: Task,
  untouched: FileTree,
  passesWith: (emptied: FileEntry) => Promise<boolean>,
): Promise<string[]> {
  const named = new Set<FileEntry>();
  const scripts = [...files.tests];
  for (const script of scripts) {
    if (script.kind !== "file" || script.content.length > LARGEST_SCRIPT) continue;
    const words = new Set(script.content.toString().match(/[\w.-]+/g));
    for (const entry of untouched) {
      const name = MAKEFILE.test(entry.path) ? "make" : posix.basename(entry.path);
      if (entry.kind !== "file" || named.has(entry) || named.size === MOST_FILES) continue;
      if (words.has(name) && named.add(entry)) scripts.push(entry);
    }
  }
  const runners: string[] = [];
  for (const { path } of named) {
    const isChecker = CHECKER.test(path) && !instruction.includes(posix.basename(path));
    const emptied = textFile(path, MAKEFILE.test(path) ? "all:\n%:\n\t@:\n" : "", 0o755);
    if (isChecker || (await passesWith(emptied))) runners.push(path);
  }
  return runners;
}
