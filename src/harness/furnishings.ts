/** A harness's files as they stand in a sandbox. */

import { posix } from "node:path";
import { type FileEntry, type FileTree, type Overlay, rootAmong } from "../domain/files.js";
import {
  bytesOf,
  type HarnessFile,
  type HarnessFiles,
  isExecutable,
  pathsOf,
} from "../domain/harness.js";
import type { Loaded } from "../executors/layout.js";
import { PROJECT } from "../sandbox/overlay.js";
import { agentLayoutOf, CODE_FOLDER } from "./layout.js";
import { isImportable } from "./mentions.js";

function entryOf(path: string, file: HarnessFile, executable = false): FileEntry {
  if (typeof file === "object" && "link" in file)
    return { kind: "symlink", path, target: file.link };
  const mode = executable || isExecutable(file) ? 0o755 : 0o644;
  return { kind: "file", path, content: bytesOf(file), mode };
}

/** Nothing for Pawl's own layout, which has no place in the working directory. */
export function overlayOf(files: HarnessFiles, { imports, searches }: Loaded): Overlay | undefined {
  const names = agentLayoutOf(files)?.names;
  if (!names) return undefined;
  return {
    names,
    files: pathsOf(files)
      .filter((path) => !path.startsWith(`${CODE_FOLDER}/`))
      .map((path) => entryOf(path, files[path] as HarnessFile)),
    // An import that the harness lacks must not find an older copy. A README is every project's own.
    removed: imports.filter(
      (path) =>
        !(path in files) &&
        !rootAmong(names, path) &&
        isImportable(path) &&
        !/^([~/]|\.\.\/|README)/.test(path),
    ),
    removedGlobs: searches?.filter(isImportable),
  };
}

/** Each skill's folder under the skill's name: its files, or a link to them in the working directory. */
export function skillsTree(files: HarnessFiles, { skills }: Loaded): FileTree {
  if (!agentLayoutOf(files)) {
    return pathsOf(files)
      .filter((path) => path.startsWith("skills/"))
      .map((path) => entryOf(posix.relative("skills", path), files[path] as HarnessFile, true));
  }
  const folders = skills
    .filter(({ path }) => path.endsWith("/SKILL.md"))
    .map(({ path }) => posix.dirname(path));
  return [...new Map(folders.map((folder) => [posix.basename(folder), folder]))].map(
    ([path, folder]) => ({ kind: "symlink", path, target: `${PROJECT}/${folder}` }),
  );
}
