import { diff3Merge } from "node-diff3";
import {
  changedPaths,
  type HarnessFile,
  type HarnessFiles,
  isExecutable,
  isSameFile,
  textAsFile,
  textOf,
} from "../domain/harness.js";

/** A change, as the harness before it and the harness after it. */
export type Change = { before: HarnessFiles; after: HarnessFiles };

/** Makes a change to another harness than the one it was made to. Nothing, if they conflict. */
export function applyChange(
  onto: HarnessFiles,
  { before, after }: Change,
): HarnessFiles | undefined {
  const merged = new Map(Object.entries(onto));
  for (const path of changedPaths(before, after)) {
    const [ours, base, theirs] = [onto[path], before[path], after[path]];
    if (isSameFile(theirs, ours)) continue;
    const file = isSameFile(ours, base) ? theirs : mergeFile(path, [ours, base, theirs]);
    if (file === null) return undefined;
    if (file === undefined) merged.delete(path);
    else merged.set(path, file);
  }
  return Object.fromEntries(merged);
}

/** Whether a harness has all that a change brings. */
export function holdsChange(files: HarnessFiles, change: Change): boolean {
  const merged = applyChange(files, change);
  const differsOnlyAtEnd = (path: string): boolean => {
    const text = textOf(files[path]);
    return text !== undefined && text.trimEnd() === textOf(merged?.[path])?.trimEnd();
  };
  return merged !== undefined && changedPaths(files, merged).every(differsOnlyAtEnd);
}

/** Null is a conflict. */
function mergeFile(path: string, versions: (HarnessFile | undefined)[]): HarnessFile | null {
  if (versions.some((file) => file !== undefined && textOf(file) === undefined)) return null;
  const text = mergeText(path, versions.map(textOf));
  return text === null ? null : textAsFile(text, versions.some(isExecutable));
}

/** The prompt and the notes are never missing, only empty. */
function mergeText(path: string, versions: (string | undefined)[]): string | null {
  const isLoose = !path.includes("/") && path.endsWith(".md");
  if (!isLoose && versions.includes(undefined)) return null;
  const [ours = [], base = [], theirs = []] = versions.map((text) =>
    text?.replace(/\n$/, "").split("\n"),
  );
  const lines: string[] = [];
  for (const { ok, conflict } of diff3Merge(ours, base, theirs)) {
    if (ok) lines.push(...ok);
    if (!conflict) continue;
    // Two additions at one place, such as two rules at the end of a list, can both stand.
    if (conflict.o.length > 0) return null;
    const { a, b } = conflict;
    const isProse = path.endsWith(".md");
    const added = isProse ? b.filter((line) => line.trim() === "" || !a.includes(line)) : b;
    lines.push(...a, ...(added.some((line) => line.trim() !== "") ? added : []));
  }
  return `${lines.join("\n")}\n`;
}
