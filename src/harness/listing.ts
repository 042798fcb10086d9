/** The files of a folder or a commit that may belong to a harness. */

import { readdir, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { InputError } from "../domain/errors.js";
import { git } from "../system/git.js";
import { readBytes } from "../system/text.js";
import { HIDDEN_FOLDERS } from "./placement.js";

const SYMLINK_MODE = "120000";
const MAX_DEPTH = 12;
/** A whole harness at four bytes for each character. */
const MAX_FILE_MEGABYTES = 32;
const SEARCHED =
  /^((\.\w+\/)?skills(\/|$)|(\.\w+|\.pawl\/tools|tools|memory|prompts|prompts\/fragments)$)/i;

export type Listed = { path: string; read(): Promise<Uint8Array> };

export async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

export async function listFolder(root: string, below = "", depth = 0): Promise<Listed[]> {
  if (depth > MAX_DEPTH) {
    throw new InputError(`${join(root, below)}: folders are nested over ${MAX_DEPTH} deep.`);
  }
  const listed: Listed[] = [];
  for (const name of await readdir(join(root, below))) {
    const path = posix.join(below, name);
    const hidden = name.startsWith(".") && !HIDDEN_FOLDERS.includes(path);
    if (hidden || name === "node_modules" || name === "__pycache__") continue;
    if (!(await isDirectory(join(root, path)))) {
      listed.push({ path, read: () => readBytes(join(root, path), MAX_FILE_MEGABYTES) });
    } else if (SEARCHED.test(path)) {
      listed.push(...(await listFolder(root, path, depth + 1)));
    }
  }
  return listed;
}

/** Links are followed, as they are in a folder: one agent's skills are often a link to another's. */
export async function listCommit(ref: string, folder: string): Promise<Listed[]> {
  const commit = await git(
    folder,
    "rev-parse",
    "--verify",
    "--end-of-options",
    `${ref}^{commit}`,
  ).then(
    (output) => output.toString().trim(),
    () => {
      throw new InputError(`"${ref}" is neither a harness folder nor a git ref in ${folder}.`);
    },
  );
  const at = (path: string, stored = path): Listed => ({
    path,
    read: () => git(folder, "cat-file", "blob", `${commit}:./${stored}`),
  });
  const entries = (await git(folder, "ls-tree", "-r", "-z", commit))
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((line) => ({
      path: line.slice(line.indexOf("\t") + 1),
      isLink: line.startsWith(SYMLINK_MODE),
    }));
  const listed: Listed[] = [];
  for (const { path, isLink } of entries) {
    if (path.includes("/") && !SEARCHED.test(posix.dirname(path))) continue;
    if (!isLink) {
      listed.push(at(path));
      continue;
    }
    const target = posix
      .join(posix.dirname(path), (await at(path).read()).toString())
      .replace(/\/$/, "");
    const members = entries.filter((entry) => entry.path.startsWith(`${target}/`));
    listed.push(
      ...(members.length > 0
        ? members.map((member) => at(path + member.path.slice(target.length), member.path))
        : [at(path, target)]),
    );
  }
  return listed;
}
