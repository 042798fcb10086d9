import { type OptimizerVersion, optimizerVersionSchema } from "../domain/optimizer-version.js";
import type { Database } from "./schema.js";

/** The first record of a version stands, so a step that is repeated adopts nothing twice. */
export async function addVersion(
  db: Database,
  run: string,
  added: OptimizerVersion,
): Promise<void> {
  const { version, state } = added;
  await db
    .insertInto("optimizer_versions")
    .values({ run, version, state, record: JSON.stringify(added) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** The versions of each run's optimizer harness. */
export class VersionStore {
  constructor(private readonly db: Database) {}

  add(run: string, version: OptimizerVersion): Promise<void> {
    return addVersion(this.db, run, version);
  }

  async list(run: string): Promise<OptimizerVersion[]> {
    const rows = await this.db
      .selectFrom("optimizer_versions")
      .select("record")
      .where("run", "=", run)
      .orderBy("version")
      .execute();
    return rows.map(({ record }) => optimizerVersionSchema.parse(JSON.parse(record)));
  }

  /** Returns false, and changes nothing, if the version has left the state that the caller saw. */
  async change(
    run: string,
    seen: OptimizerVersion,
    change: Pick<OptimizerVersion, "state" | "reason">,
  ): Promise<boolean> {
    const updated = await this.db
      .updateTable("optimizer_versions")
      .set({ state: change.state, record: JSON.stringify({ ...seen, ...change }) })
      .where((row) => row.and({ run, version: seen.version, state: seen.state }))
      .executeTakeFirst();
    return updated.numUpdatedRows > 0n;
  }
}
