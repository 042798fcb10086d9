/** The folder that a harness is exported to: what it holds, what may be lost, and writing to it. */
import { existsSync } from "node:fs";
import {
  chmod,
  link,
  lstat,
  mkdir,
  realpath,
  rename,
  rm,
  rmdir,
  symlink,
  writeFile,
} from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { InputError, messageOf } from "../domain/errors.js";
import { type HarnessFile, isExecutable, linkOf } from "../domain/harness.js";
import { withStaging } from "../mining/staging.js";
import { git, uncommitted } from "../system/git.js";

/** A file to write, or without `after` to delete. `name` is its path in the harness, which may be a link to `path`. */
export type Change = {
  name: string;
  path: string;
  before: HarnessFile | undefined;
  after: HarnessFile | undefined;
};

/** The changes under the paths that they really touch, past the folder's links. */
export async function onDisk(to: string, changes: readonly Change[]): Promise<Change[]> {
  const root = await realPathOf(to);
  const links = changes
    .filter(({ before }) => linkOf(before) !== undefined)
    .map(({ path }) => path);
  const located = new Map<string, Change>();
  for (const change of changes) {
    const { path, after } = change;
    // A link that is itself replaced leads nowhere afterwards.
    const cut =
      links.find((at) => `${path}/`.startsWith(`${at}/`)) ??
      (after === undefined ? path : undefined);
    const real = cut
      ? join(await realPathOf(dirname(join(to, cut))), relative(dirname(cut), path))
      : await realPathOf(join(to, path));
    const inside = relative(root, real);
    if (/^\.\.(\/|$)/.test(inside)) {
      throw new InputError(
        `${to}: ${path} leads out of this folder by a link, to ${real}. Export to another folder, and copy it from there.`,
      );
    }
    // It lies where no harness is looked for, as in a folder that git ignores.
    if (
      !cut &&
      change.before === undefined &&
      (await lstat(real).catch(() => undefined))?.isDirectory() === false
    )
      throw new InputError(
        `${to}: exporting would replace ${path}, which is no part of the harness there. Move it away first.`,
      );
    located.set(inside, { ...change, path: inside });
  }
  return [...located.values()];
}

/** Of a path that need not exist. */
async function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(async () => join(await realPathOf(dirname(path)), basename(path)));
}

export type Safeguards = {
  /** Whether the run has stored this very file. */
  hasCopy(change: Change): boolean;
  force: boolean;
};

export async function requireNothingLost(
  to: string,
  atRisk: readonly Change[],
  { hasCopy, force }: Safeguards,
): Promise<void> {
  const lost = atRisk.filter((change) => !hasCopy(change));
  if (isInRepository(await realPathOf(to))) {
    const work = await workOutsideGit(to, atRisk, lost).catch((error: unknown) => {
      throw new InputError(`${to}: git cannot say what is committed there: ${messageOf(error)}`);
    });
    if (work) {
      throw new InputError(
        `${to}: exporting would overwrite uncommitted work. Commit or stash it, or choose another folder.\n${work}`,
      );
    }
  }
  if (lost.length === 0 || force) return;
  const losses = lost.map(
    ({ path, after }) => `${after === undefined ? "delete" : "replace"} ${path}`,
  );
  throw new InputError(
    `${to}: exporting would ${losses.join(", ")}, of which this run has no copy. Choose another folder, pass --merge to take only the run's edits, or pass --force.`,
  );
}

function isInRepository(folder: string): boolean {
  return (
    existsSync(join(folder, ".git")) ||
    (dirname(folder) !== folder && isInRepository(dirname(folder)))
  );
}

/** git's status is silent on a file that it ignores, or that it was told to take as unchanged. */
async function workOutsideGit(
  to: string,
  atRisk: readonly Change[],
  lost: readonly Change[],
): Promise<string> {
  const status = await uncommitted(
    to,
    atRisk.map(({ path }) => path),
  );
  const paths = lost.map(({ path }) => path);
  if (status || paths.length === 0) return status;
  const tagged = await git(to, "--literal-pathspecs", "ls-files", "-v", "-z", "--", ...paths);
  const watched = new Set(tagged.toString().split("\0"));
  return paths
    .filter((path) => !watched.has(`H ${path}`))
    .map((path) => `!! ${path}`)
    .join("\n");
}

/** All or nothing: the files are written aside first, and then only renamed, which can be undone. */
export async function applyChanges(to: string, changes: readonly Change[]): Promise<void> {
  const apply = async (staging: string): Promise<void> => {
    for (const [index, { path, after }] of changes.entries())
      if (after !== undefined) await writeAside(join(staging, `${index}`), after, join(to, path));

    const undo: (() => Promise<unknown>)[] = [];
    const deletionsFirst = [...changes.entries()].sort(
      ([, a], [, b]) => Number(a.after !== undefined) - Number(b.after !== undefined),
    );
    try {
      for (const [index, { path, before, after }] of deletionsFirst) {
        const [target, old] = [join(to, path), join(staging, `${index}.old`)];
        if (before !== undefined) {
          // A second name keeps the old file, so that the path is never without one.
          await (after === undefined
            ? rename(target, old)
            : link(target, old).catch(() => rename(target, old)));
          undo.push(() =>
            mkdir(dirname(target), { recursive: true }).then(() => rename(old, target)),
          );
        }
        if (after === undefined) {
          await removeEmptyFolders(to, dirname(target));
          continue;
        }
        const made = await mkdir(dirname(target), { recursive: true });
        if (before === undefined)
          undo.push(() => rm(made ?? target, { recursive: made !== undefined }));
        await rename(join(staging, `${index}`), target);
      }
    } catch (error) {
      for (const step of undo.reverse()) await step().catch(() => {});
      throw error;
    }
  };
  await withStaging(to, apply).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(
      `${to}: cannot write the harness there (${error.code}). Nothing was changed.`,
    );
  });
}

/** A file that replaces another keeps its mode. */
async function writeAside(path: string, file: HarnessFile, replaced: string): Promise<void> {
  if (typeof file === "object" && "link" in file) return symlink(file.link, path);
  const mode = isExecutable(file) ? 0o777 : 0o666;
  await writeFile(path, typeof file === "string" ? file : file.bytes, { mode, flush: true });
  const old = await lstat(replaced).catch(() => undefined);
  if (!old?.isFile()) return;
  await chmod(path, (old.mode & 0o666) | (isExecutable(file) ? (old.mode & 0o444) >> 2 : 0));
}

async function removeEmptyFolders(root: string, folder: string): Promise<void> {
  if (folder === root) return;
  await rmdir(folder).then(
    () => removeEmptyFolders(root, dirname(folder)),
    () => {},
  );
}
