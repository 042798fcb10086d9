import { type Demand, shareSlots } from "../search/fair-share.js";
import type { Database } from "./schema.js";

/** A worker renews its rows this often, so that the slots of a killed one come free. */
export const SLOT_RENEWAL_MS = 2000;
const SLOT_LAPSE_MS = 5 * SLOT_RENEWAL_MS;

/** Who holds and who wants the slots of each model that has a limit, across all workers. */
export class ModelSlotStore {
  constructor(private readonly db: Database) {}

  /** Replaces what the worker holds and wants, and says how many more slots each demand now has. */
  settle(model: string, limit: number, worker: string, own: readonly Demand[]): Promise<number[]> {
    return this.db.transaction().execute(async (db) => {
      const now = Date.now();
      // Writing this row locks it, so workers settle one model in turn.
      await db
        .insertInto("models")
        .values({ model, settled_at: now })
        .onConflict((conflict) => conflict.column("model").doUpdateSet({ settled_at: now }))
        .execute();
      await db
        .deleteFrom("model_slots")
        .where("model", "=", model)
        .where((row) => row("worker", "=", worker).or("seen_at", "<", now - SLOT_LAPSE_MS))
        .execute();
      const others = await db
        .selectFrom("model_slots")
        .select(["run", "held", "waiting", "since"])
        .where("model", "=", model)
        .execute();

      const grants = shareSlots(limit, [...own, ...others]).slice(0, own.length);
      for (const [index, { run, held, waiting, since }] of own.entries()) {
        const granted = grants[index] ?? 0;
        const counts = { held: held + granted, waiting: waiting - granted };
        await db
          .insertInto("model_slots")
          .values({ model, worker, run, ...counts, since, seen_at: now })
          .execute();
      }
      return grants;
    });
  }
}
