import type { FileTree } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";

/** So many words in a row from a task are a copy, not a coincidence. */
const COPIED_WORDS = 12;

/** Every run of words that is long enough to show a copy, whatever its case and punctuation. */
export function runsIn(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\d_]+/gu) ?? [];
  return words.slice(COPIED_WORDS - 1).map((_, at) => words.slice(at, at + COPIED_WORDS).join(" "));
}

export function textOfTree(files: FileTree): string {
  return files.map((entry) => (entry.kind === "file" ? entry.content.toString() : "")).join("\n");
}

/** What `find` finds in the second harness, paths included, and not in the first. */
export function addedTo(
  before: HarnessFiles,
  after: HarnessFiles,
  find: (text: string) => Iterable<string>,
): Set<string> {
  const itemsOf = (files: HarnessFiles): Iterable<string> =>
    find(Object.entries(files).flat().join("\n"));
  const old = new Set(itemsOf(before));
  return new Set([...itemsOf(after)].filter((item) => !old.has(item)));
}
