import { diffLines } from "diff";
import { changedPaths, type HarnessFiles, textOf } from "../domain/harness.js";
import { hashValue } from "../domain/hash.js";

export type Edit = {
  /** Such as `added skills/check/SKILL.md; changed AGENTS.md (+2 -0 lines)`. Blank lines do not count. */
  description: string;
  /** Equal for edits that add and remove the same lines, whatever harness they are made to. */
  fingerprint: string;
};

export function describeEdit(before: HarnessFiles, after: HarnessFiles): Edit {
  const files = changedPaths(before, after).map((path) => {
    const changes = diffLines(`${textOf(before[path]) ?? ""}\n`, `${textOf(after[path]) ?? ""}\n`);
    const linesThat = (were: "added" | "removed"): string[] =>
      changes
        .flatMap((change) => (change[were] ? change.value.split("\n") : []))
        .map((line) => line.trim().replace(/\s+/g, " "))
        .filter(Boolean);
    return { path, added: linesThat("added"), removed: linesThat("removed") };
  });
  const parts = files.map(({ path, added, removed }) => {
    if (!(path in before)) return `added ${path}`;
    return path in after
      ? `changed ${path} (+${added.length} -${removed.length} lines)`
      : `deleted ${path}`;
  });
  return { description: parts.join("; "), fingerprint: hashValue(files) };
}
