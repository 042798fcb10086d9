import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { HarnessFiles } from "../domain/harness.js";

/** A unified diff, empty when the harnesses are the same. */
export function diffHarnesses(before: HarnessFiles, after: HarnessFiles): string {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .sort()
    .filter((path) => before[path] !== after[path])
    .map((path) =>
      createTwoFilesPatch(
        path in before ? `a/${path}` : "/dev/null",
        path in after ? `b/${path}` : "/dev/null",
        before[path] ?? "",
        after[path] ?? "",
        undefined,
        undefined,
        { context: 3, headerOptions: FILE_HEADERS_ONLY },
      ),
    )
    .join("");
}
