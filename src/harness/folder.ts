import { execFile } from "node:child_process";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import { promisify } from "node:util";
import { InputError, messageOf } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { decodeText } from "../system/text.js";
import { fromWorkspace, isWorkspace, isWorkspaceText } from "./a-evolve.js";
import {
  canonicalPath,
  isHarnessPath,
  LAYOUT,
  MAX_HARNESS_CHARACTERS,
  MAX_HARNESS_FILES,
} from "./layout.js";

const SYMLINK_MODE = "120000";
const MAX_DEPTH = 12;

/** `ignored` lists files that look meant for the harness but are no part of one. */
export type HarnessSource = { files: HarnessFiles; ignored: string[] };

type Listed = { path: string; read(): Promise<Uint8Array> };

export async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** Reads the parts of a harness and nothing else, so the folder may be a repository's root. */
export async function readHarnessFolder(folder: string): Promise<HarnessSource> {
  if (!(await isDirectory(folder))) throw new InputError(`${folder}: no such harness folder.`);
  return collect(folder, await listFolder(folder));
}

/** The harness that `folder` held at a git ref. */
export async function readHarnessAtRef(ref: string, folder: string): Promise<HarnessSource> {
  const git = async (...args: string[]): Promise<Buffer> => {
    const options = { cwd: folder, encoding: "buffer", maxBuffer: 2 ** 28 } as const;
    return (await promisify(execFile)("git", args, options)).stdout;
  };
  const commit = await git("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`).then(
    (output) => output.toString().trim(),
    () => {
      throw new InputError(`"${ref}" is neither a harness folder nor a git ref in ${folder}.`);
    },
  );
  const show = (path: string): Promise<Buffer> => git("cat-file", "blob", `${commit}:./${path}`);
  const lines = (await git("ls-tree", "-r", "-z", commit)).toString().split("\0").filter(Boolean);
  const listed = lines.map((line): Listed => {
    const path = line.slice(line.indexOf("\t") + 1);
    const follow = async (): Promise<Buffer> =>
      show(posix.join(posix.dirname(path), (await show(path)).toString()));
    return { path, read: line.startsWith(SYMLINK_MODE) ? follow : () => show(path) };
  });
  return collect(`${folder} at ${ref}`, listed);
}

/** Makes the folder's harness equal to `files`. Anything that is no part of a harness stays. */
export async function writeHarnessFolder(folder: string, files: HarnessFiles): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const { path } of await listFolder(folder)) {
    if (isHarnessPath(canonicalPath(path))) await rm(join(folder, path));
  }
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}

/** The paths in `folder` that `writeHarnessFolder` would overwrite with other text, or remove. */
export async function filesAtRisk(folder: string, files: HarnessFiles): Promise<string[]> {
  if (!(await isDirectory(folder))) return [];
  const atRisk: string[] = [];
  for (const { path, read } of await listFolder(folder)) {
    if (!isHarnessPath(canonicalPath(path))) continue;
    if (Buffer.from(await read()).toString() !== files[path]) atRisk.push(path);
  }
  return atRisk;
}

async function listFolder(root: string, below = "", depth = 0): Promise<Listed[]> {
  if (depth > MAX_DEPTH) {
    throw new InputError(`${join(root, below)}: folders are nested over ${MAX_DEPTH} deep.`);
  }
  const listed: Listed[] = [];
  for (const name of await readdir(join(root, below))) {
    if (name.startsWith(".") || name === "node_modules" || name === "__pycache__") continue;
    const path = posix.join(below, name);
    if (!(await isDirectory(join(root, path)))) {
      listed.push({ path, read: () => readFile(join(root, path)) });
    } else if (/^(skills(\/|$)|(tools|memory|prompts|prompts\/fragments)$)/i.test(path)) {
      listed.push(...(await listFolder(root, path, depth + 1)));
    }
  }
  return listed;
}

async function collect(where: string, listed: readonly Listed[]): Promise<HarnessSource> {
  const files: Record<string, string> = {};
  const ignored: string[] = [];
  let bytesRead = 0;
  const workspace = isWorkspace(listed.map(({ path }) => path));
  const relevant = listed.filter(
    ({ path }) =>
      looksLikeHarness(path) || (workspace && (isWorkspaceText(path) || path === "harness.py")),
  );
  for (const [count, { path, read }] of relevant.entries()) {
    const canonical = canonicalPath(path);
    const isPart = workspace
      ? /^skills\/(?!_drafts\/)/.test(canonical) && isHarnessPath(canonical)
      : isHarnessPath(canonical);
    if (!isPart && !isWorkspaceText(path)) {
      ignored.push(path);
      continue;
    }
    if (canonical in files) {
      throw new InputError(`${where}: two files are named ${canonical} but for letter case.`);
    }
    const bytes = await read().catch((error: unknown) => {
      throw new InputError(`${where}: cannot read ${path}: ${messageOf(error)}`);
    });
    bytesRead += bytes.length;
    if (bytesRead > MAX_HARNESS_CHARACTERS || count >= MAX_HARNESS_FILES) {
      throw new InputError(
        `${where}: a harness holds at most ${MAX_HARNESS_FILES} files and ${MAX_HARNESS_CHARACTERS / 1e6} MB; ${path} passes that.`,
      );
    }
    files[canonical] = decodeText(bytes, `${where}: ${path}`);
  }
  if (Object.keys(files).length === 0) {
    throw new InputError(`${where}: there is no harness here. Its parts are ${LAYOUT}.`);
  }
  if (!workspace) return { files, ignored };
  const skills = Object.entries(files).filter(([path]) => !isWorkspaceText(path));
  return { files: { ...fromWorkspace(where, files), ...Object.fromEntries(skills) }, ignored };
}

function looksLikeHarness(path: string): boolean {
  return /^((agents?|claude|notes?|hooks?|skill)\.\w+$|skills\/|tools\/[^/]+$)/i.test(path);
}
