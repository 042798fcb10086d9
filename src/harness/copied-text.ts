import type { FileTree } from "../domain/files.js";
import { changedPaths, type HarnessFiles, textOf } from "../domain/harness.js";

/** So many words in a row from a task are a copy, not a coincidence. */
const COPIED_WORDS = 12;

export function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d_]+/gu) ?? [];
}

/** Every run of words that is long enough to show a copy, whatever its case and punctuation. */
export function runsIn(text: string): string[] {
  const words = wordsIn(text);
  return words.slice(COPIED_WORDS - 1).map((_, at) => words.slice(at, at + COPIED_WORDS).join(" "));
}

export function textOfTree(files: FileTree): string {
  return files.map((entry) => (entry.kind === "file" ? entry.content.toString() : "")).join("\n");
}

/** What `find` finds in the changed files, paths included, and did not before. */
export function addedTo(
  before: HarnessFiles,
  after: HarnessFiles,
  find: (text: string) => Iterable<string>,
): Set<string> {
  const changed = changedPaths(before, after);
  const itemsOf = (files: HarnessFiles): Iterable<string> =>
    find(
      changed
        .filter((path) => path in files)
        .flatMap((path) => [path, textOf(files[path])])
        .join("\n"),
    );
  const old = new Set(itemsOf(before));
  return new Set([...itemsOf(after)].filter((item) => !old.has(item)));
}
