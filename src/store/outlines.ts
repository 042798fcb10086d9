import { z } from "zod";
import { type Outcome, outcomeSchema } from "../domain/comparison.js";
import type { Finding } from "../domain/finding.js";
import { extend } from "./findings.js";
import type { Database, Tables } from "./schema.js";

export type EpisodeOutline = Pick<
  Tables["episodes"],
  "id" | "role" | "purpose" | "harness" | "task" | "repeat"
> & { outcome: Outcome | null; tokens: number };

const text = z.string();
const whole = z.number();
const rowsSchema = z.array(
  z.object({
    id: text,
    role: text,
    purpose: text,
    harness: text,
    task: whole,
    repeat: whole,
    outcome: outcomeSchema.nullable(),
    tokens: whole,
  }),
);

/** Reads of whole runs that leave the JSON columns alone, and so stay quick on large ones. */
export class OutlineStore {
  constructor(private readonly db: Database) {}

  async episodes(run: string, task?: number): Promise<EpisodeOutline[]> {
    const rows = await this.db
      .selectFrom("episodes")
      .select(["id", "role", "purpose", "harness", "task", "repeat", "outcome", "tokens"])
      .where("run", "=", run)
      .$if(task !== undefined, (query) => query.where("task", "=", task ?? 0))
      .execute();
    return rowsSchema.parse(rows);
  }

  /** From its own entries alone, so the ledger's hashes are not checked. */
  async finding(qa: string, id: string): Promise<Finding | undefined> {
    const rows = await this.db
      .selectFrom("findings")
      .selectAll()
      .where((row) => row.and({ run: qa, finding: id }))
      .orderBy("sequence")
      .execute();
    return rows.reduce<Finding | undefined>(extend, undefined);
  }

  async diagnosisKeys(run: string): Promise<Set<string>> {
    const rows = await this.db
      .selectFrom("diagnoses")
      .select("key")
      .where("run", "=", run)
      .execute();
    return new Set(rows.map(({ key }) => key));
  }
}
