import { type MinedCommit, minedCommitSchema } from "../domain/mining.js";
import type { Database } from "./schema.js";

/** What became of each commit that a mining run has examined, by its position in the history. */
export class MinedStore {
  constructor(private readonly db: Database) {}

  /** The first writer wins. */
  async put(run: string, position: number, commit: MinedCommit): Promise<void> {
    await this.db
      .insertInto("mined_commits")
      .values({ run, position, record: JSON.stringify(commit) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async find(run: string, position: number): Promise<MinedCommit | undefined> {
    return (await this.list(run, position))[0];
  }

  async list(run: string, only?: number): Promise<MinedCommit[]> {
    const rows = await this.db
      .selectFrom("mined_commits")
      .select("record")
      .where("run", "=", run)
      .$if(only !== undefined, (query) => query.where("position", "=", only ?? 0))
      .orderBy("position")
      .execute();
    return rows.map((row) => minedCommitSchema.parse(JSON.parse(row.record)));
  }
}
