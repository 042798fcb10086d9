import { randomBytes } from "node:crypto";
import { z } from "zod";
import { type WorkerRole, workerRoleSchema } from "../domain/queues.js";
import type { Database } from "./schema.js";

export const PRESENCE_RENEWAL_MS = 3000;
const PRESENCE_LAPSE_MS = 5 * PRESENCE_RENEWAL_MS;

/** What the machines that share a store know of each other. */
export class DeploymentStore {
  constructor(private readonly db: Database) {}

  /** Named after the store, so that two stores on one Temporal never take each other's work. */
  async taskQueue(): Promise<string> {
    const read = this.db.selectFrom("deployment").select("id");
    const known = await read.executeTakeFirst();
    if (known) return `pawl-${known.id}`;
    await this.db
      .insertInto("deployment")
      .values({ slot: 1, id: randomBytes(8).toString("hex") })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return this.taskQueue();
  }

  async announce(id: string, roles: readonly WorkerRole[]): Promise<void> {
    const columns = { roles: JSON.stringify(roles), seen_at: Date.now() };
    await this.db
      .insertInto("workers")
      .values({ id, ...columns })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(columns))
      .execute();
  }

  /** Also forgets the workers that died without leaving. */
  async leave(id: string): Promise<void> {
    await this.db
      .deleteFrom("workers")
      .where((row) => row("id", "=", id).or("seen_at", "<", Date.now() - PRESENCE_LAPSE_MS))
      .execute();
  }

  /** The roles of each worker that was heard from lately. */
  async workers(): Promise<WorkerRole[][]> {
    const rows = await this.db
      .selectFrom("workers")
      .select("roles")
      .where("seen_at", ">", Date.now() - PRESENCE_LAPSE_MS)
      .execute();
    return rows.map(({ roles }) => z.array(workerRoleSchema).parse(JSON.parse(roles)));
  }
}
