import type { z } from "zod";
import type { Database } from "./schema.js";

/** What replays and surveys found, so that a retried step does not find it again. */
export class DiagnosisStore {
  constructor(private readonly db: Database) {}

  async find<T>(run: string, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const row = await this.db
      .selectFrom("diagnoses")
      .select("record")
      .where("run", "=", run)
      .where("key", "=", key)
      .executeTakeFirst();
    return row && schema.parse(JSON.parse(row.record));
  }

  /** Every record whose key begins so, in the order of the keys. */
  async under<T>(run: string, prefix: string, schema: z.ZodType<T>): Promise<T[]> {
    const rows = await this.db
      .selectFrom("diagnoses")
      .select("record")
      .where("run", "=", run)
      .where("key", ">=", prefix)
      .where("key", "<", `${prefix}~`)
      .orderBy("key")
      .execute();
    return rows.map((row) => schema.parse(JSON.parse(row.record)));
  }

  async replace(run: string, key: string, record: unknown): Promise<void> {
    await this.db
      .updateTable("diagnoses")
      .set({ record: JSON.stringify(record) })
      .where((row) => row.and({ run, key }))
      .execute();
  }

  /** Gives the stored record, making it first if there is none. The first writer wins. */
  async ensure<T>(
    run: string,
    key: string,
    schema: z.ZodType<T>,
    make: () => Promise<T>,
  ): Promise<T> {
    const known = await this.find(run, key, schema);
    if (known !== undefined) return known;
    await this.db
      .insertInto("diagnoses")
      .values({ run, key, record: JSON.stringify(await make()) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return (await this.find(run, key, schema)) as T;
  }
}
