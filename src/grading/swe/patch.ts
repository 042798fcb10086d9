import type { FileTree } from "../../domain/files.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { quote } from "../../system/shell.js";
import { type Changes, changesSince, type Manifest, NO_CHANGES } from "../changes.js";

/** The working tree as the agent finds it, noted when the image is built. */
export const STARTING_TREE = "refs/pawl/start";

const OUTPUT = "/tmp/.pawl-patch";
const PATCH_SECONDS = 600;
const INSIDE_GIT = /(^|\/)\.git(\/|$)/i;

/** An index of its own makes this blind to whatever the agent has staged or committed. */
const COLLECT = `
export PATH=/usr/local/bin:/usr/bin:/bin GIT_DIR=$1/.git GIT_WORK_TREE=$1 GIT_INDEX_FILE=${OUTPUT}.index
set -eo pipefail
cd "$1"
rm -rf ${OUTPUT} "$GIT_INDEX_FILE"
mkdir -p ${OUTPUT}/written
git read-tree ${STARTING_TREE}
git ls-tree -r -z --name-only ${STARTING_TREE} >${OUTPUT}/tracked
git add --all --ignore-errors || true
changed() { git diff-index --cached --no-renames --name-only -z --diff-filter="$1" ${STARTING_TREE} --; }
changed D >${OUTPUT}/deleted
changed AMT | tar -cf - --no-recursion --null -T - | tar -xpf - -C ${OUTPUT}/written
`;

/**
 * What `git diff` would show, new files included: nothing that the repository ignores, and nothing
 * in `.git`. An agent that tampers with git can only choose which of its own files are graded, and
 * one that destroys the repository has no patch.
 */
export async function readPatch(
  sandbox: Sandbox,
): Promise<{ changes: Changes; manifest: Manifest }> {
  const { workdir } = sandbox;
  const command = `/usr/bin/env -i /bin/bash -c ${quote(COLLECT)} patch ${quote(workdir)}`;
  const { exitCode } = await sandbox.run(command, PATCH_SECONDS);
  if (exitCode !== 0) return { changes: NO_CHANGES, manifest: [] };

  const files = await sandbox.download(OUTPUT);
  const touched = files
    .filter(({ kind, path }) => kind !== "directory" && path.startsWith("written/"))
    .map((entry) => ({ ...entry, path: entry.path.slice("written/".length) }))
    .filter(({ path }) => isInWorkTree(path));
  // Links that the repository has of its own are unknown here, so any tracked path may be one.
  const tracked = pathsIn(files, "tracked");
  const links: Manifest = tracked.map((path) => [path, "symlink"]);
  const { written } = changesSince(links, { touched, untouched: [] }, workdir);
  return {
    changes: { written, deleted: pathsIn(files, "deleted") },
    manifest: tracked.map((path) => [path, "tracked"]),
  };
}

function isInWorkTree(path: string): boolean {
  return !INSIDE_GIT.test(path) && path.split("/").every((name) => !/^\.{0,2}$/.test(name));
}

function pathsIn(files: FileTree, name: string): string[] {
  const list = files.find(({ path }) => path === name);
  return list?.kind === "file" ? list.content.toString().split("\0").filter(isInWorkTree) : [];
}
