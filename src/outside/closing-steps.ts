import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import { writeCommand } from "../atif/edit-commands.js";
import type { FileEntry } from "../domain/files.js";
import type { Entry } from "../domain/journal.js";
import type { Changes } from "../grading/changes.js";
import { quote } from "../system/shell.js";
import { editCommand } from "./steps.js";

const MAX_PATHS = 200;
const MAX_BYTES = 4 * 2 ** 20;

/**
 * One step for each path that the agent left changed, so that an episode can be replayed and
 * minimized even when its edits came from tools that Pawl does not know. None, if there is too much.
 */
export function closingSteps(
  { written, deleted }: Changes,
  workdir: string,
  timeoutSeconds: number,
): Entry[] {
  const bytes = written.reduce(
    (sum, file) => sum + (file.kind === "file" ? file.content.length : 0),
    0,
  );
  if (written.length + deleted.length > MAX_PATHS || bytes > MAX_BYTES) return [];
  const step = (name: string, path: string, command: (at: string) => string): Entry[] => [
    editCommand(command(posix.join(workdir, path)), timeoutSeconds),
    { kind: "tool", name, args: { path }, output: "", blocked: false },
  ];
  return [
    ...deleted.flatMap((path) => step("left_deleted", path, (at) => `rm -rf -- ${quote(at)}`)),
    ...written.flatMap((entry) => step("left_written", entry.path, (at) => recreate(entry, at))),
  ];
}

function recreate(entry: FileEntry, path: string): string {
  const at = quote(path);
  const parent = `mkdir -p -- ${quote(posix.dirname(path))}`;
  if (entry.kind === "directory") return `mkdir -p -- ${at}`;
  if (entry.kind === "symlink") return `${parent} && ln -sfn -- ${quote(entry.target)} ${at}`;
  const { content, mode } = entry;
  const write =
    isUtf8(content) && !content.includes(0)
      ? writeCommand(path, content.toString())
      : `${parent} && printf %s ${content.toString("base64")} | base64 -d >| ${at}`;
  return `rm -f -- ${at}; ${write} && chmod ${mode.toString(8)} ${at}`;
}
