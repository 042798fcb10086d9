/** A run keeps to the version of its program that it began with, whatever is installed meanwhile. */

import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync, type Stats } from "node:fs";
import {
  cp,
  lstat,
  mkdir,
  mkdtemp,
  readdir,
  readlink,
  rename,
  rm,
  stat,
  utimes,
} from "node:fs/promises";
import { join } from "node:path";
import type { OutsideAgent } from "../domain/agent-settings.js";
import { hashValue } from "../domain/hash.js";
import { MS_PER_HOUR } from "../domain/time.js";
import { SandboxUnavailableError } from "../sandbox/sandbox.js";
import { cacheDirectory } from "../system/paths.js";

/** A larger folder is not copied, and is known by the sizes and times of its files. */
const COPIED_BYTES = 2 ** 30;
const UNUSED_MS = 7 * 24 * MS_PER_HOUR;
const COPY = "program";

type Listed = { name: string; stats: Stats };

/** By what the files look like, so that a run which waits for its version does not read them again. */
const digests = new Map<string, Promise<string>>();

/** Names what is at `path` now, and keeps a copy of it under that name. */
export async function keepVersion(path: string): Promise<string> {
  const files = await list(path);
  const looks = hashValue(files.map(({ name, stats }) => [name, stats.size, stats.mtimeMs]));
  if (files.reduce((sum, { stats }) => sum + stats.size, 0) > COPIED_BYTES) return looks;

  const key = hashValue([path, looks, files.map(({ stats }) => stats.ctimeMs)]);
  if (!digests.has(key)) digests.set(key, digestOf(path, files));
  const digest = await (digests.get(key) as Promise<string>).catch((error: unknown) => {
    digests.delete(key);
    throw error;
  });
  // Without a copy, a run still refuses another version.
  if (!existsSync(folderOf(digest))) await copy(path).catch(() => {});
  return digest;
}

/** The agent with the path at which its run's version is found. */
export async function atItsVersion(agent: OutsideAgent): Promise<OutsideAgent> {
  const { path, digest } = agent;
  if (!path || !digest) return agent;
  const folder = folderOf(digest);
  if (!existsSync(folder)) {
    if (!existsSync(path)) return agent;
    if ((await keepVersion(path).catch(() => undefined)) !== digest) {
      throw new SandboxUnavailableError(
        `the agent's program, ${path}, has changed since the run began, and ${folder} holds no copy. Put the earlier version back, or start a new run.`,
      );
    }
    if (!existsSync(folder)) return agent;
  }
  await utimes(folder, new Date(), new Date()).catch(() => {});
  return { ...agent, path: join(folder, COPY) };
}

function folderOf(digest: string): string {
  return join(cacheDirectory(), "programs", digest);
}

async function list(root: string, name = ""): Promise<Listed[]> {
  const stats = await lstat(join(root, name));
  if (!stats.isDirectory())
    return stats.isFile() || stats.isSymbolicLink() ? [{ name, stats }] : [];
  const names = (await readdir(join(root, name))).sort();
  return (await Promise.all(names.map((inner) => list(root, join(name, inner))))).flat();
}

async function digestOf(root: string, files: readonly Listed[]): Promise<string> {
  const hash = createHash("sha256");
  for (const { name, stats } of files) {
    const path = join(root, name);
    hash.update(JSON.stringify([name, stats.size, stats.isFile()]));
    if (!stats.isFile()) hash.update(await readlink(path));
    else for await (const chunk of createReadStream(path)) hash.update(chunk);
  }
  return hash.digest("hex");
}

/** The copy is named by its own content, as an update may be under way. */
async function copy(path: string): Promise<void> {
  const programs = folderOf("");
  await mkdir(programs, { recursive: true, mode: 0o700 });
  for (const name of await readdir(programs)) {
    const { mtimeMs } = await stat(join(programs, name));
    if (Date.now() - mtimeMs > UNUSED_MS) await rm(join(programs, name), { recursive: true });
  }
  const staging = await mkdtemp(join(programs, "new-"));
  try {
    const target = join(staging, COPY);
    const mode = constants.COPYFILE_FICLONE;
    await cp(path, target, { recursive: true, verbatimSymlinks: true, mode });
    await rename(staging, folderOf(await digestOf(target, await list(target))));
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
