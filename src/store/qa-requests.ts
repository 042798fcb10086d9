import { hashValue } from "../domain/hash.js";
import { type QaRequest, qaRequestSchema } from "../domain/qa.js";
import type { Database } from "./schema.js";

export function keyOfRequest(request: QaRequest): string {
  return hashValue(qaRequestSchema.parse(request));
}

/** How a run asks its QA for a check. Only `QaView` can answer. */
export class QaRequestStore {
  constructor(private readonly db: Database) {}

  async add(qa: string, request: QaRequest): Promise<void> {
    await this.db
      .insertInto("qa_requests")
      .values((row) => ({
        run: qa,
        key: keyOfRequest(request),
        position: row
          .selectFrom("qa_requests")
          .select(({ fn }) => fn.countAll<number>().as("count"))
          .where("run", "=", qa),
        request: JSON.stringify(request),
      }))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async isAnswered(qa: string, request: QaRequest): Promise<boolean> {
    const row = await this.db
      .selectFrom("qa_requests")
      .select("answered")
      .where((asked) => asked.and({ run: qa, key: keyOfRequest(request) }))
      .executeTakeFirst();
    return Boolean(row?.answered);
  }
}
