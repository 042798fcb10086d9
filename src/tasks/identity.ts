import { z } from "zod";
import type { TaskLabels } from "../domain/task.js";
import { nameSchema } from "./fields.js";

export type Identity = { id: string; family: string } & TaskLabels;

const LANGUAGE_NAMES = new Map([
  ["py", "python"],
  ["js", "javascript"],
  ["ts", "typescript"],
  ["golang", "go"],
  ["c++", "cpp"],
]);

const ISO_DATE = /^(?<day>\d{4}-\d\d-\d\d)(?:[T ](?<time>[\d:.]+) ?(?<zone>Z|UTC|[+-][\d:]+)?)?$/i;
/** As seconds this is the year 5138, and as milliseconds 1973. */
const LEAST_MILLISECONDS = 1e11;
const NOT_A_DATE = "expected a date such as 2026-03-31 or 2026-03-31T12:00:00Z";

/** A time without a zone is in UTC, so that a split is the same on every machine. */
function toDate(value: string | number | bigint | Date): Date {
  if (value instanceof Date) return new Date(value.getTime());
  const written = String(value).trim();
  if (/^\d{9,}$/.test(written)) {
    const count = Number(written);
    return new Date(count < LEAST_MILLISECONDS ? 1000 * count : count);
  }
  const { day, time = "00:00", zone = "Z" } = ISO_DATE.exec(written)?.groups ?? {};
  // `Date` would take 30 February for a day in March.
  if (!z.iso.date().safeParse(day).success) return new Date(Number.NaN);
  return new Date(`${day}T${time}${/^(z|utc)$/i.test(zone) ? "Z" : zone}`);
}

const dateSchema = z
  .union([z.string(), z.number(), z.bigint(), z.date()], { error: NOT_A_DATE })
  .transform(toDate)
  .pipe(z.date({ error: NOT_A_DATE }))
  .transform((date) => date.toISOString());

export const identityFields = {
  family: nameSchema.nullish(),
  repo: nameSchema.nullish(),
  repository: nameSchema.nullish(),
  language: nameSchema.nullish(),
  created_at: z
    .preprocess((value) => (value === "" ? null : value), dateSchema.nullish())
    .optional(),
};

export function identityOf(
  id: string,
  named: z.output<z.ZodObject<typeof identityFields>>,
): Identity {
  const repository = named.repo || named.repository;
  const language = named.language?.toLowerCase();
  return {
    id,
    family: named.family || repository || id,
    ...(language && { language: LANGUAGE_NAMES.get(language) ?? language }),
    ...(repository && { repository }),
    ...(named.created_at && { createdAt: named.created_at }),
  };
}
