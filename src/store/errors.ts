import { z } from "zod";

/** The database did not do what it was asked. That says nothing about the work in hand. */
export class StoreError extends Error {
  override readonly name = "StoreError";
}

/** Of the file system, SQLite and PostgreSQL. */
const DISK_FULL = ["ENOSPC", "SQLITE_FULL", "53100"];

const codedSchema = z.object({ code: z.string() });

function codeOf(error: unknown): string {
  return codedSchema.safeParse(error instanceof StoreError ? error.cause : error).data?.code ?? "";
}

export function isDiskFull(error: unknown): boolean {
  return DISK_FULL.includes(codeOf(error));
}

/** Such a step is tried again without limit, and never counts against an episode. */
export function isStoreFailure(error: unknown): boolean {
  return error instanceof StoreError || codeOf(error).startsWith("SQLITE_") || isDiskFull(error);
}

/** Bad data, a broken constraint or bad SQL, which the database refuses however often it is asked. */
const REFUSED = /^SQLITE_(CONSTRAINT|MISMATCH|RANGE|TOOBIG)|^(22|23)...$|^42(601|703|883)$/;

export function isStoreOutage(error: unknown): boolean {
  return isStoreFailure(error) && !REFUSED.test(codeOf(error));
}
