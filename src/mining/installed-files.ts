import type { Dirent } from "node:fs";
import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import type { FileEntry, FileTree } from "../domain/files.js";
import { DEPENDENCIES } from "../sandbox/dependencies.js";
import { NODE_MODULES_MIRROR } from "./ecosystems/node.js";

/** Smaller files, such as an empty `__init__.py`, are alike by chance. */
const TELLING_BYTES = 100;
/** The folders whose members are linked one by one. */
const PACKAGE_LIST = /(^|\/)node_modules(\/(@[^/]+|\.bin))?$/;

/** Links are never followed, since a repository's install script made them. */
async function* walk(
  root: string,
  enter: (path: string) => boolean,
  folder = "",
): AsyncGenerator<[path: string, entry: Dirent]> {
  for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory() && enter(path)) yield* walk(root, enter, path);
    else yield [path, entry];
  }
}

/** One of the repository's own files that was copied among its dependencies, if there is any. */
export async function findCopy(directory: string, sources: FileTree): Promise<string | undefined> {
  const byName = new Map<string, Buffer[]>();
  for (const entry of sources) {
    if (entry.kind !== "file" || entry.content.length < TELLING_BYTES) continue;
    const name = posix.basename(entry.path);
    byName.set(name, [...(byName.get(name) ?? []), entry.content]);
  }
  for await (const [path, entry] of walk(directory, () => true)) {
    const namesakes = entry.isFile() ? byName.get(entry.name) : undefined;
    if (!namesakes) continue;
    const content = await readFile(join(directory, path));
    if (namesakes.some((source) => source.equals(content))) return path;
  }
  return undefined;
}

/**
 * `node_modules` folders for the working directory, made of links to the installed packages. Tools
 * can then write their caches there, and a workspace's links lead to the agent's own code.
 */
export async function packageLinks(directory: string): Promise<FileEntry[]> {
  const mirror = join(directory, NODE_MODULES_MIRROR);
  if (!(await lstat(mirror).catch(() => undefined))?.isDirectory()) return [];
  const enter = (path: string): boolean =>
    PACKAGE_LIST.test(path) || !path.split("/").includes("node_modules");
  const links: FileEntry[] = [];
  for await (const [path, entry] of walk(mirror, enter)) {
    if (!PACKAGE_LIST.test(posix.dirname(path)) || /^\.(cache|vite)/.test(entry.name)) continue;
    const target = entry.isSymbolicLink()
      ? await readlink(join(mirror, path))
      : posix.join(DEPENDENCIES, NODE_MODULES_MIRROR, path);
    links.push({ kind: "symlink", path, target });
  }
  return links;
}
