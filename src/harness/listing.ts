/** The files of a folder or of a commit, among which a harness is then found. */

import { opendir, readlink, realpath, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { InputError } from "../domain/errors.js";
import { type FileEntry, rootAmong } from "../domain/files.js";
import { git } from "../system/git.js";
import { Git } from "../system/git-objects.js";
import { readBytes } from "../system/text.js";
import { CONFIGURATION_NAMES, MAX_HARNESS_MEGABYTES } from "./layout.js";
import { ancestorsOf, Links } from "./links.js";

const LINK_MODE = "120000";
const MAX_LISTED = 1_000_000;
/** What tools make, and what agents keep of their own sessions. */
const BY_PRODUCT =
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
  const listing: Listing = new Map();
  const addFile = (path: string, isIgnored: boolean): void => {
    if (listing.size >= MAX_LISTED)
      throw new InputError(`${root}: a harness is looked for among at most ${MAX_LISTED} files.`);
    listing.set(path, { ignored: isIgnored, read: () => readFile(root, path) });
  };
  const walk = async (below: string, inIgnored: boolean): Promise<void> => {
    // Unlike readdir, this keeps the file system's order.
    for await (const entry of await opendir(join(root, below)).catch(() => [])) {
      const path = posix.join(below, entry.name);
      if (BY_PRODUCT.test(path) || skipped.includes(join(root, path))) continue;
      const isIgnored = inIgnored || ignored.has(path);
      if (entry.isDirectory()) {
        if (!isIgnored || mayHoldHarness(path)) await walk(path, isIgnored);
      } else if (entry.isFile() || entry.isSymbolicLink()) {
        addFile(path, isIgnored);
        const link = entry.isSymbolicLink() ? await readlink(join(root, path)) : undefined;
        Object.assign(listing.get(path) as Listed, { link });
      }
    }
  };
  await walk("", false);

  // A link to what is not listed, such as a skill in the user's home, stands for what it leads to.
  const links = new Links(listing);
  const folders = new Set([...listing.keys()].flatMap(ancestorsOf));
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

/** Nothing, if git knows no such commit there. */
export function findCommit(ref: string, folder: string): Promise<string | undefined> {
  return new Git(folder)
    .text("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`)
    .catch(() => undefined);
}

/** What `folder` held at a commit. */
export async function listCommit(
  commit: string,
  folder: string,
  skipped: readonly string[] = [],
): Promise<Listing> {
  const repository = new Git(folder);
  const prefix = await repository.text("rev-parse", "--show-prefix");
  const tree = await repository.tree(commit);
  const files = [...tree.values()].filter(({ path }) => path.startsWith(prefix));
  const linked = await repository.read([...tree.values()].filter(({ mode }) => mode === LINK_MODE));
  const targets = new Map(
    linked.map((entry) => [entry.path, entry.kind === "symlink" ? entry.target : ""]),
  );
  const whole = new Links(
    new Map([...tree.keys()].map((path) => [path, { link: targets.get(path) }])),
  );

  // Reads that are asked for together share one call of git.
  let batch: { paths: string[]; entries: Promise<FileEntry[]> } | undefined;
  const read = async (path: string): ReturnType<Listed["read"]> => {
    const paths: string[] = batch?.paths ?? [];
    batch ??= {
      paths,
      entries: Promise.resolve().then(() => {
        batch = undefined;
        return repository.read(paths.flatMap((at) => tree.get(at) ?? []));
      }),
    };
    const index = paths.push(path) - 1;
    return (await batch.entries)[index] as Awaited<ReturnType<Listed["read"]>>;
  };

  const listing: Listing = new Map();
  const add = (path: string, stored: string, link?: string): void => {
    const inner = path.slice(prefix.length);
    const isLeftOut = (at: string): boolean =>
      BY_PRODUCT.test(at) || skipped.includes(join(folder, at));
    if (![...ancestorsOf(inner), inner].some(isLeftOut))
      listing.set(inner, { link, read: () => read(stored) });
  };
  for (const { path } of files) {
    const { real = prefix } = whole.follow(path) ?? {};
    if (real.startsWith(prefix)) add(path, path, targets.get(path));
    else {
      // As in a folder, a link that leads out of it stands for what it leads to.
      for (const at of whole.paths((link) => link.startsWith(path)))
        if (`${at}/`.startsWith(`${path}/`)) add(at, whole.find(at)?.real ?? at);
    }
  }
  return listing;
}
