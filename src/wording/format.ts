import { points } from "../domain/points.js";

export { describeEffect } from "../domain/measured-edits.js";
export { shortHash } from "../domain/short-hash.js";
export { points };

const LISTED_ITEMS = 8;

export type Table = { heads: string[]; rows: string[][] };

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}

export function scoreOrNone(score: number | null): string {
  return score === null ? "no score" : percent(score);
}

export function dollars(usd: number | null): string {
  return usd === null ? "cost unknown" : `$${usd.toFixed(2)}`;
}

export function timeOf(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

export function since(time: number): string {
  return `since ${timeOf(time)}`;
}

/** A name with a line break in it must not pass for two lines of output. */
export function oneLine(name: string): string {
  return name.replaceAll("\n", "\\n");
}

export function someOf(items: readonly string[]): string {
  const more = items.length > LISTED_ITEMS ? `, and ${items.length - LISTED_ITEMS} more` : "";
  return `${items.slice(0, LISTED_ITEMS).map(oneLine).join(", ")}${more}`;
}

/** On one line, and no longer than `limit`. */
export function clip(text: string, limit: number): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

export function range([low, high]: readonly [number, number]): string {
  return `${points(low)} to ${points(high)}`;
}

export function compact(value: number): string {
  return value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

export function duration(hours: number): string {
  const minutes = Math.round(60 * hours);
  if (hours < 1 / 60) return `${Math.round(3600 * hours)} s`;
  if (minutes < 60) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 > 0 ? ` ${minutes % 60} min` : ""}`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
