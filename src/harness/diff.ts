import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import {
  changedPaths,
  type HarnessFile,
  type HarnessFiles,
  isExecutable,
  linkOf,
  textOf,
} from "../domain/harness.js";

/** A unified diff, empty when the harnesses are the same. `git apply` takes it, but for binary files. */
export function diffHarnesses(before: HarnessFiles, after: HarnessFiles): string {
  const paths = changedPaths(before, after);
  const isPlain = (path: string): boolean =>
    [before[path], after[path]].every((file) => typeof file !== "object");
  // git reads a plain patch that follows a bare header as that header's own.
  const withHeaders = !paths.every(isPlain);
  return paths.map((path) => diffFile(path, before[path], after[path], withHeaders)).join("");
}

function diffFile(
  path: string,
  before: HarnessFile | undefined,
  after: HarnessFile | undefined,
  withHeader: boolean,
): string {
  if (
    before !== undefined &&
    after !== undefined &&
    (linkOf(before) === undefined) !== (linkOf(after) === undefined)
  )
    return diffFile(path, before, undefined, true) + diffFile(path, undefined, after, true);
  const from = before === undefined ? "/dev/null" : `a/${path}`;
  const to = after === undefined ? "/dev/null" : `b/${path}`;
  const header = withHeader ? `diff --git a/${path} b/${path}\n${modeLines(before, after)}` : "";
  const [old, now] = [before ?? "", after ?? ""].map((file) => linkOf(file) ?? textOf(file));
  if (old === undefined || now === undefined)
    return `${header}Binary files ${from} and ${to} differ\n`;
  if (old === now && withHeader) return header;
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return header + createTwoFilesPatch(from, to, old, now, undefined, undefined, options);
}

function modeLines(...files: (HarnessFile | undefined)[]): string {
  const [old, now] = files.map((file) => {
    if (file === undefined) return undefined;
    return linkOf(file) === undefined ? (isExecutable(file) ? "100755" : "100644") : "120000";
  });
  if (!old) return `new file mode ${now}\n`;
  if (!now) return `deleted file mode ${old}\n`;
  return old === now ? "" : `old mode ${old}\nnew mode ${now}\n`;
}
