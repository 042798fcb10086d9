import { sql } from "kysely";
import { MS_PER_HOUR } from "../domain/time.js";
import type { Database, Tables } from "./schema.js";

/** A run that is starting has stored its tasks, but has no row yet that names them. */
const GRACE_MS = 24 * MS_PER_HOUR;
const HASH = /[0-9a-f]{64}/g;
const JSON_STARTS = [Buffer.from("{"), Buffer.from("[")];

/** In an order that no foreign key objects to. */
const TABLES_OF_A_RUN = [
  "qa_scans",
  "qa_requests",
  "findings",
  "mined_commits",
  "waits",
  "ledger",
  "diagnoses",
  "optimizer_versions",
  "rounds",
  "run_tasks",
  "episodes",
] as const satisfies (keyof Tables)[];

/** Deletes runs, and the content that no run names any more. */
export class Remover {
  constructor(private readonly db: Database) {}

  async deleteRuns(ids: readonly string[]): Promise<void> {
    await this.db.transaction().execute(async (db) => {
      const episodes = db.selectFrom("episodes").select("id").where("run", "in", ids);
      for (const table of ["journal", "checkpoints", "kept_checkpoints"] as const)
        await db.deleteFrom(table).where("episode", "in", episodes).execute();
      for (const table of TABLES_OF_A_RUN)
        await db.deleteFrom(table).where("run", "in", ids).execute();
      await db.deleteFrom("runs").where("id", "in", ids).execute();
    });
  }

  /** Returns how many pieces of content it deleted. */
  async sweep(now = Date.now()): Promise<number> {
    const cutoff = Math.min(now, await this.oldestOpenRun()) - GRACE_MS;
    const old = await this.db
      .selectFrom("blobs")
      .select("hash")
      .where("put_at", "<", cutoff)
      .execute();
    const unnamed = new Set(old.map(({ hash }) => hash));
    if (unnamed.size === 0) return 0;

    for (const hash of await this.namedHashes()) unnamed.delete(hash);
    for (const hash of unnamed) {
      await this.db
        .deleteFrom("blobs")
        .where("hash", "=", hash)
        .where("put_at", "<", cutoff)
        .execute();
    }
    return unnamed.size;
  }

  /** What an open evolution has made may so far be named only in Temporal. QA keeps nothing there. */
  private async oldestOpenRun(): Promise<number> {
    const { oldest } = await this.db
      .selectFrom("runs")
      .select(({ fn }) => fn.min<number | null>("created_at").as("oldest"))
      .where("conclusion", "is", null)
      .where("kind", "!=", "qa")
      .executeTakeFirstOrThrow();
    return oldest ?? Infinity;
  }

  /** Anything that looks like a hash counts, so a new kind of record needs no change here. */
  private async namedHashes(): Promise<Set<string>> {
    const named = new Set<string>();
    const note = (text: string): void => {
      for (const [hash] of text.matchAll(HASH)) named.add(hash);
    };
    note(JSON.stringify(await this.db.selectFrom("admissions").selectAll().execute()));
    for (const run of await this.db.selectFrom("runs").selectAll().execute()) {
      note(JSON.stringify(run));
      for (const table of TABLES_OF_A_RUN) {
        const rows = await this.db
          .selectFrom(table)
          .selectAll()
          .where("run", "=", run.id)
          .execute();
        for (const row of rows) note(JSON.stringify(row));
      }
    }
    // A task names its files. A set's loop also visits what is added meanwhile.
    for (const hash of named) {
      const document = await this.db
        .selectFrom("blobs")
        .select("content")
        .where("hash", "=", hash)
        .where(sql`substr(content, 1, 1)`, "in", JSON_STARTS)
        .executeTakeFirst();
      if (document) note(Buffer.from(document.content).toString());
    }
    return named;
  }
}
