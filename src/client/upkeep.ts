import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, readdir, rename, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "../domain/errors.js";
import { isCompanion, qaOf } from "../domain/qa.js";
import { stopService } from "../service/control.js";
import { ID_FILE, TEMPORAL_DATABASE, TEMPORAL_FOLDER } from "../service/home.js";
import { stepsAfter } from "../store/migrations.js";
import { connectTo, formatOf, STORE_FILE, shrinkSqlite } from "../store/sqlite.js";
import type { ClientContext } from "./context.js";
import { requireLocal } from "./service.js";
import { cancelRun } from "./steer.js";

const TEMPORAL_FILE = join(TEMPORAL_FOLDER, TEMPORAL_DATABASE);
const USE_PG_DUMP = "A shared store is backed up and restored with PostgreSQL's own tools.";

/** `files` are tasks, harnesses and outputs that no run names any more. */
export type Deleted = { runs: string[]; files: number };

export async function deleteRuns(
  context: ClientContext,
  names: readonly string[],
): Promise<Deleted> {
  const { home, store } = context;
  const ids = new Set<string>();
  for (const name of names) {
    if (isCompanion(name)) throw new InputError(`${name} is deleted with the run that it checks.`);
    const members = await store.runs.ofExperiment(name);
    for (const { id } of members.length > 0 ? members : [{ id: name }]) {
      if (!(await store.runs.state(id)).concluded)
        throw new InputError(`Run ${id} has not ended. \`pawl cancel ${id}\` ends it.`);
      ids.add(id);
    }
  }
  for (const id of await store.runs.active()) {
    const { after } = (await store.runs.spec(id)).experiment ?? {};
    if (after && ids.has(after))
      throw new InputError(`Run ${after} is part of an experiment that has not ended.`);
  }

  for (const id of ids) {
    const qa = qaOf(id);
    if ((await store.runs.has(qa)) && !(await store.runs.state(qa)).concluded)
      await cancelRun(context, qa);
    await store.remover.deleteRuns([id, qa]);
  }
  for (const name of names) await rm(join(home, "demo", name), { recursive: true, force: true });
  const files = await store.remover.sweep();
  // Shrinking holds the store for as long as it takes to copy it. Meanwhile, freed pages are reused.
  if (!store.isShared && (await store.runs.active()).length === 0) shrinkSqlite(home);
  return { runs: [...ids], files };
}

export async function backUp(context: ClientContext, folder: string): Promise<{ runs: number }> {
  requireLocal(context, USE_PG_DUMP);
  const { home, store } = context;
  const target = resolve(folder);
  if (existsSync(target) && (await readdir(target).catch(() => [target])).length > 0)
    throw new InputError(`${folder} exists and is not an empty folder.`);

  const runs = (await store.runs.list()).length;
  const partial = `${target}.${process.pid}.partial`;
  await mkdir(join(partial, TEMPORAL_FOLDER), { recursive: true, mode: 0o700 });
  try {
    if (existsSync(join(home, ID_FILE)))
      await copyFile(join(home, ID_FILE), join(partial, ID_FILE));
    copyDatabases(home, partial);
    await rename(partial, target);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return { runs };
}

/** While the store is locked no step can finish, so the two copies agree as they would after a crash. */
function copyDatabases(home: string, to: string): void {
  const lock = connectTo(join(home, STORE_FILE));
  lock.exec("begin immediate");
  try {
    for (const file of [TEMPORAL_FILE, STORE_FILE].filter((name) => existsSync(join(home, name)))) {
      const database = connectTo(join(home, file));
      database.exec(`vacuum into '${join(to, file).replaceAll("'", "''")}'`);
      database.close();
    }
  } finally {
    lock.exec("rollback");
    lock.close();
  }
}

export async function restore(
  context: ClientContext,
  folder: string,
  closeStore: () => Promise<void>,
): Promise<{ runs: number }> {
  requireLocal(context, USE_PG_DUMP);
  const { home } = context;
  requireBackup(folder);
  if ((await context.store.runs.list()).length > 0)
    throw new InputError(`${home} has runs. Set PAWL_HOME to a new folder, and restore there.`);

  await stopService(home);
  await closeStore();
  for (const name of [TEMPORAL_FOLDER, STORE_FILE, `${STORE_FILE}-wal`, `${STORE_FILE}-shm`])
    await rm(join(home, name), { recursive: true, force: true });
  // The store goes last, so a restore that is cut short leaves a home without runs.
  for (const file of [ID_FILE, TEMPORAL_FILE, STORE_FILE]) {
    if (!existsSync(join(folder, file))) continue;
    const path = join(home, file);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await copyFile(join(folder, file), `${path}.new`, constants.COPYFILE_FICLONE);
    await rename(`${path}.new`, path);
  }
  return { runs: (await context.store.runs.list()).length };
}

function requireBackup(folder: string): void {
  const file = join(folder, STORE_FILE);
  if (!existsSync(file)) throw new InputError(`${folder} is no backup: it has no ${STORE_FILE}.`);
  // A live home has writes that are not in its main files yet.
  if (existsSync(`${file}-wal`))
    throw new InputError(`${folder} is a home, not a backup. \`pawl backup\` makes one of it.`);
  const database = connectTo(file);
  try {
    stepsAfter(formatOf(database), file);
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`${file}: ${messageOf(error)}`);
  } finally {
    database.close();
  }
}
