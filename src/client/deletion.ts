import { rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../domain/errors.js";
import { isCompanion, qaOf } from "../domain/qa.js";
import { shrinkSqlite } from "../store/sqlite.js";
import type { ClientContext } from "./context.js";
import { cancelRun } from "./steer.js";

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
