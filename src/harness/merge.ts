import { diff3Merge } from "node-diff3";
import type { HarnessFiles } from "../domain/harness.js";

/** A change, as the harness before it and the harness after it. */
export type Change = { before: HarnessFiles; after: HarnessFiles };

/** Makes a change to another harness than the one it was made to. Nothing, if they conflict. */
export function applyChange(
  onto: HarnessFiles,
  { before, after }: Change,
): HarnessFiles | undefined {
  const merged = new Map(Object.entries(onto));
  for (const path of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [ours, base, theirs] = [onto[path], before[path], after[path]];
    if (theirs === base || theirs === ours) continue;
    const text = ours === base ? theirs : mergeText(path, ours, base, theirs);
    if (text === null) return undefined;
    if (text === undefined) merged.delete(path);
    else merged.set(path, text);
  }
  return Object.fromEntries(merged);
}

/** Whether a harness has all that a change brings. */
export function holdsChange(files: HarnessFiles, change: Change): boolean {
  const merged = applyChange(files, change);
  const paths = Object.keys({ ...files, ...merged });
  return (
    merged !== undefined &&
    paths.every((path) => merged[path]?.trimEnd() === files[path]?.trimEnd())
  );
}

/** Null is a conflict. The prompt and the notes are never missing, only empty. */
function mergeText(path: string, ...versions: (string | undefined)[]): string | null {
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
