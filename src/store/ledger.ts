import { sql } from "kysely";
import { z } from "zod";
import type { Usage } from "../domain/messages.js";
import type { Database } from "./schema.js";

/** An `analyst` reads one failure for a host. A `judge` audits what a `grader` decided. */
export const roleSchema = z.enum([
  "executor",
  "optimizer",
  "analyst",
  "planner",
  "qa",
  "grader",
  "judge",
]);
export type Role = z.infer<typeof roleSchema>;

/** One model call. `usd` is null when the model has no price. */
export type Charge = { usage: Usage; usd: number | null };

export type LedgerLine = Usage & { role: string; calls: number; usd: number | null };

export async function addCharge(
  db: Database,
  run: string,
  role: Role,
  { usage, usd }: Charge,
): Promise<void> {
  const amounts = {
    calls: 1,
    input_tokens: usage.inputTokens,
    cache_read_tokens: usage.cacheReadTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
    usd: usd ?? 0,
    unpriced_calls: usd === null ? 1 : 0,
  };
  const sums = Object.keys(amounts).map((column) => [
    column,
    sql`${sql.ref(`ledger.${column}`)} + ${sql.ref(`excluded.${column}`)}`,
  ]);
  await db
    .insertInto("ledger")
    .values({ run, role, ...amounts })
    .onConflict((conflict) =>
      conflict.columns(["run", "role"]).doUpdateSet(Object.fromEntries(sums)),
    )
    .execute();
}

export async function readLedger(db: Database, run: string): Promise<LedgerLine[]> {
  const rows = await db
    .selectFrom("ledger")
    .selectAll()
    .where("run", "=", run)
    .orderBy("role")
    .execute();
  return rows.map((row) => ({
    role: row.role,
    calls: row.calls,
    inputTokens: row.input_tokens,
    cacheReadTokens: row.cache_read_tokens,
    cacheWriteTokens: row.cache_write_tokens,
    outputTokens: row.output_tokens,
    usd: row.unpriced_calls > 0 ? null : row.usd,
  }));
}
