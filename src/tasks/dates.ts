import { z } from "zod";

const MONTHS = [
  "january",
  "february",
  "march",
  "april",
  "may",
  "june",
  "july",
  "august",
  "september",
  "october",
  "november",
  "december",
];
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const YEAR = String.raw`(?<year>\d{4})`;
const MONTH = String.raw`(?<month>[a-z]{3,9})\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const CLOCK = String.raw`(?<hour>\d\d?):?(?<minute>\d\d)(?::?(?<second>\d\d(?:\.\d+)?))?(?: ?(?<half>[ap])m)?`;
const TIME = `(?:(?:T|,? (?:at )?)${CLOCK})?`;
const ZONE = String.raw`(?: ?(?:Z|UTC|GMT)?(?:(?<sign>[+-])(?<hours>\d\d):?(?<minutes>\d\d)?)?(?: UTC)?)`;

/** None begins with two numbers, as 03/04/2026 does: that is March or April, by country. */
const SPELLINGS = [
  String.raw`${YEAR}[-/.](?<month>\d\d?)(?:[-/.]${DAY}${TIME}${ZONE})?`,
  String.raw`${YEAR}(?<month>\d\d)(?<day>\d\d)${TIME}${ZONE}`,
  `${MONTH} (?:${DAY},? )?${YEAR}${TIME}${ZONE}`,
  `${DAY}[ -]${MONTH},?[ -]${YEAR}${TIME}${ZONE}`,
  // As git and `date` print it.
  `${MONTH} ${DAY} ${CLOCK}(?: UTC| GMT)? ${YEAR}${ZONE}`,
].map((spelling) => new RegExp(`^${spelling}$`, "i"));

/** As seconds this is the year 5138, and as milliseconds 1973. */
const LEAST_MILLISECONDS = 1e11;
const NOT_A_DATE = "expected a date such as 2026-03-31 or 2026-03-31T12:00:00Z";

/** A time without a zone is in UTC, so that a split is the same on every machine. */
function toDate(value: string | number | bigint | Date): Date {
  if (value instanceof Date) return new Date(value.getTime());
  const written = String(value).trim().replace(/\s+/g, " ").replace(WEEKDAY, "");
  if (/^\d{9,}(\.\d+)?$/.test(written)) {
    const count = Number(written);
    return new Date(count < LEAST_MILLISECONDS ? 1000 * count : count);
  }
  const parts = SPELLINGS.map((spelling) => spelling.exec(written)?.groups).find(Boolean) ?? {};
  const { year, month = "", day = 1, hour = 0, minute = 0, second = "00", half } = parts;
  const { sign = "+", hours = 0, minutes = 0 } = parts;
  const named = MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  const date = `${year}-${twoDigits(Number(month) || named)}-${twoDigits(day)}`;
  // `Date` would take 30 February for a day in March.
  if (!z.iso.date().safeParse(date).success) return new Date(Number.NaN);
  const ofDay = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  const time = `${twoDigits(ofDay)}:${twoDigits(minute)}:${second}`;
  return new Date(`${date}T${time}${sign}${twoDigits(hours)}:${twoDigits(minutes)}`);
}

function twoDigits(value: string | number): string {
  return String(value).padStart(2, "0");
}

export const dateSchema = z
  .union([z.string(), z.number(), z.bigint(), z.date()], { error: NOT_A_DATE })
  .transform(toDate)
  .pipe(z.date({ error: NOT_A_DATE }))
  .transform((date) => date.toISOString());
