import { z } from "zod";
import type { Database } from "./schema.js";

/** A waiter renews its row this often, so that the row of a killed one lapses. */
export const WAIT_RENEWAL_MS = 3000;
const WAIT_LAPSE_MS = 4 * WAIT_RENEWAL_MS;

export type Wait = { reason: string; since: number };

/** What each run is waiting for, such as a model that is down. */
export class WaitStore {
  constructor(private readonly db: Database) {}

  async renew(run: string, waiter: string, wait: Wait): Promise<void> {
    const columns = { reason: JSON.stringify(wait.reason), since: wait.since, seen_at: Date.now() };
    await this.db
      .insertInto("waits")
      .values({ run, waiter, ...columns })
      .onConflict((conflict) => conflict.columns(["run", "waiter"]).doUpdateSet(columns))
      .execute();
  }

  async end(run: string, waiter: string): Promise<void> {
    await this.db.deleteFrom("waits").where("run", "=", run).where("waiter", "=", waiter).execute();
  }

  async longest(run: string): Promise<Wait | undefined> {
    const row = await this.db
      .selectFrom("waits")
      .select(["reason", "since"])
      .where("run", "=", run)
      .where("seen_at", ">", Date.now() - WAIT_LAPSE_MS)
      .orderBy("since")
      .limit(1)
      .executeTakeFirst();
    return row && { reason: z.string().parse(JSON.parse(row.reason)), since: row.since };
  }
}
