/** The files of a folder, among which a harness is then found. */

import { opendir, readlink, realpath, stat } from "node:fs/promises";
import { join, relative } from "node:path";
import { InputError, messageOf } from "../domain/errors.js";
import { type FileEntry, rootAmong } from "../domain/files.js";
import { git } from "../system/git.js";
import { readBytes } from "../system/text.js";
import { CONFIGURATION_NAMES, MAX_HARNESS_MEGABYTES } from "./layout.js";
import { Links } from "./links.js";

const MAX_LISTED = 1_000_000;
/** What tools make, and what agents keep of their own sessions. */
export const BY_PRODUCT =
  /(^|\/)(\.git|node_modules|__pycache__|\.?venv|\.DS_Store|\._[^/]*|\.env(\.local)?|\.staging\.[^/]*)$|(^|\/)\.\w+\/(worktrees|projects|sessions|logs?|tmp|\.credentials\.json|auth\.json)$/;

export type Listed = {
  link?: string | undefined;
  /** By git. Such a file is the user's own, and the same whichever commit is checked out. */
  ignored?: boolean;
  read(): Promise<Extract<FileEntry, { kind: "file" }>>;
};

/** In the order in which the source lists them. */
export type Listing = Map<string, Listed>;

export async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** Whether a harness of any layout may have files below this path. */
export function mayHoldHarness(path: string): boolean {
  return (
    rootAmong(CONFIGURATION_NAMES, path) !== undefined ||
    /^(skills|tools|prompts|memory)(\/|$)/i.test(path)
  );
}

/** `skipped` are absolute paths, such as that of the tasks. */
export async function listFolder(root: string, skipped: readonly string[] = []): Promise<Listing> {
  const ignored = await ignoredIn(root);
  const left = new Set(skipped.map((path) => relative(root, path)));
  const listing: Listing = new Map();
  const addFile = (path: string, isIgnored: boolean, link?: string): void => {
    if (listing.size >= MAX_LISTED)
      throw new InputError(`${root}: a harness is looked for among at most ${MAX_LISTED} files.`);
    listing.set(path, { link, ignored: isIgnored, read: () => readFile(root, path) });
  };
  const folders = new Set<string>();
  const walk = async (below: string, inIgnored: boolean): Promise<void> => {
    folders.add(below);
    // Unlike readdir, this keeps the file system's order.
    const entries = await opendir(join(root, below), { bufferSize: 1024 }).catch(
      (error: unknown) => {
        // A database's volume, say, may be another user's.
        if (below && !mayHoldHarness(below)) return [];
        throw new InputError(`${join(root, below)}: cannot read it: ${messageOf(error)}`);
      },
    );
    for await (const entry of entries) {
      const path = below ? `${below}/${entry.name}` : entry.name;
      if (BY_PRODUCT.test(path) || left.has(path)) continue;
      const isIgnored = inIgnored || ignored.has(path);
      if (entry.isDirectory()) {
        if (!isIgnored || mayHoldHarness(path)) await walk(path, isIgnored);
      } else if (entry.isFile() || entry.isSymbolicLink()) {
        addFile(path, isIgnored, entry.isFile() ? undefined : await readlink(join(root, path)));
      }
    }
  };
  await walk("", false);

  // A link to what is not listed, such as a skill in the user's home, stands for what it leads to.
  const links = new Links(listing);
  const entered = new Set([await realpath(root)]);
  for (const [path, { link, ignored = false }] of listing) {
    if (link === undefined || links.find(path) || folders.has(links.follow(path)?.real ?? "/"))
      continue;
    const target = await realpath(join(root, path)).catch(() => undefined);
    if (!target) continue;
    if ((await stat(target)).isFile()) addFile(path, ignored);
    else if (mayHoldHarness(path) && !entered.has(target)) {
      entered.add(target);
      listing.delete(path);
      await walk(path, ignored);
    }
  }
  return listing;
}

async function readFile(root: string, path: string): ReturnType<Listed["read"]> {
  const content = await readBytes(join(root, path), MAX_HARNESS_MEGABYTES);
  return { kind: "file", path, content, mode: (await stat(join(root, path))).mode };
}

/** Empty outside a repository, and in a folder that is itself ignored. */
async function ignoredIn(root: string): Promise<Set<string>> {
  const options = ["--others", "--ignored", "--exclude-standard", "--directory", "-z"];
  const output = await git(root, "ls-files", ...options).catch(() => "");
  return new Set(
    output
      .toString()
      .split("\0")
      .map((path) => path.replace(/\/$/, "")),
  );
}
