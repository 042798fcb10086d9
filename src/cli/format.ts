const LISTED_ITEMS = 8;

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(1)}%`;
}

export function dollars(usd: number | null): string {
  return usd === null ? "cost unknown" : `$${usd.toFixed(2)}`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}

export function since(time: number): string {
  return `since ${new Date(time).toISOString().slice(0, 19)}Z`;
}

export function someOf(items: readonly string[]): string {
  const more = items.length > LISTED_ITEMS ? `, and ${items.length - LISTED_ITEMS} more` : "";
  return `${items.slice(0, LISTED_ITEMS).join(", ")}${more}`;
}

/** On one line, and no longer than `limit`. */
export function clip(text: string, limit: number): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

export function lines(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter((part) => typeof part === "string").join("\n");
}

export function table(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
