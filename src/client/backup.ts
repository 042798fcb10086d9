import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../domain/errors.js";
import { stopService } from "../service/control.js";
import { ID_FILE, TEMPORAL_DATABASE, TEMPORAL_FOLDER } from "../service/home.js";
import { MIGRATIONS, stepsAfter } from "../store/migrations.js";
import { connectTo, STORE_FILE } from "../store/sqlite.js";
import type { ClientContext } from "./context.js";
import { requireLocal } from "./service.js";

const DATABASES = [STORE_FILE, join(TEMPORAL_FOLDER, TEMPORAL_DATABASE)];
/** The store's own file is last, so a restore that is cut short leaves a home without runs. */
const FILES = [ID_FILE, ...DATABASES.toReversed().flatMap((file) => [`${file}-wal`, file])];
const MANIFEST = "backup.json";
const HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
const USE_PG_DUMP = "A shared store is backed up and restored with PostgreSQL's own tools.";

const manifestSchema = z.object({
  format: z.int(),
  files: z.array(z.enum(FILES)),
  /** By file. Older backups have none. */
  hashes: z.record(z.string(), z.string()).optional(),
});

export async function backUp(context: ClientContext, folder: string): Promise<{ runs: number }> {
  requireLocal(context, USE_PG_DUMP);
  const target = resolve(folder);
  if (existsSync(target) && (await readdir(target).catch(() => [target])).length > 0)
    throw new InputError(`${folder} exists and is not an empty folder.`);

  const runs = (await context.store.runs.list()).length;
  const partial = `${target}.${process.pid}.partial`;
  await mkdir(join(partial, TEMPORAL_FOLDER), { recursive: true, mode: 0o700 });
  try {
    const files = copyAtOneMoment(context.home, partial);
    const hashes: Record<string, string> = {};
    for (const file of files) hashes[file] = await hashFile(join(partial, file));
    const manifest = { format: MIGRATIONS.length, files, hashes };
    await writeFile(join(partial, MANIFEST), JSON.stringify(manifest));
    await rename(partial, target);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return { runs };
}

/** With both databases locked, the copies agree as they would after a crash. */
function copyAtOneMoment(home: string, to: string): string[] {
  const isPresent = (file: string): boolean => existsSync(join(home, file));
  const locks = DATABASES.filter(isPresent).map((file) => connectTo(join(home, file)));
  try {
    for (const lock of locks) lock.exec("begin immediate");
    const files = FILES.filter(isPresent);
    // In another process, since closing a file here would drop this one's locks on it.
    for (const file of files) execFileSync("cp", [join(home, file), join(to, file)]);
    return files;
  } finally {
    for (const lock of locks) {
      if (lock.inTransaction) lock.exec("rollback");
      lock.close();
    }
  }
}

export async function restore(
  context: ClientContext,
  folder: string,
  closeStore: () => Promise<void>,
): Promise<{ runs: number }> {
  requireLocal(context, USE_PG_DUMP);
  const { home } = context;
  const files = await filesOfBackup(folder);
  if ((await context.store.runs.list()).length > 0)
    throw new InputError(`${home} has runs. Set PAWL_HOME to a new folder, and restore there.`);

  await stopService(home);
  await closeStore();
  for (const name of [TEMPORAL_FOLDER, ...FILES, `${STORE_FILE}-shm`])
    await rm(join(home, name), { recursive: true, force: true });
  await mkdir(join(home, TEMPORAL_FOLDER), { mode: 0o700 });
  for (const file of files) {
    await copyFile(join(folder, file), join(home, `${file}.new`));
    await rename(join(home, `${file}.new`), join(home, file));
  }
  return { runs: (await context.store.runs.list()).length };
}

async function filesOfBackup(folder: string): Promise<string[]> {
  const { format, files, hashes } = await readFile(join(folder, MANIFEST), "utf8")
    .then((text) => manifestSchema.parse(JSON.parse(text)))
    .catch(() => {
      throw new InputError(`${folder} is no backup: it has no readable ${MANIFEST}.`);
    });
  stepsAfter(format, folder);
  const missing = files.find((file) => !existsSync(join(folder, file)));
  if (missing) throw new InputError(`${folder}: the backup has lost its file ${missing}.`);
  for (const file of files) {
    const path = join(folder, file);
    const whole = hashes ? hashes[file] === (await hashFile(path)) : await looksWhole(path);
    if (!whole)
      throw new InputError(`${folder}: the backup's file ${file} is cut short or damaged.`);
  }
  return files;
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Without a hash, only SQLite's own layout shows a cut: whole frames in a log, whole pages in a database. */
async function looksWhole(path: string): Promise<boolean> {
  if (path.endsWith(ID_FILE)) return true;
  const { size } = await stat(path);
  const header = Buffer.alloc(HEADER_BYTES);
  for await (const chunk of createReadStream(path, { end: HEADER_BYTES - 1 })) chunk.copy(header);
  if (path.endsWith("-wal")) {
    return (
      size === 0 || (size - HEADER_BYTES) % (header.readUInt32BE(8) + FRAME_HEADER_BYTES) === 0
    );
  }
  const page = header.readUInt16BE(16);
  return size > 0 && size % page === 0 && size >= page * header.readUInt32BE(28);
}
