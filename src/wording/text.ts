/** Text from tasks and models must not move the cursor, retitle the window or reorder a line. */
export function harmless(text: string): string {
  return text.replace(
    /(?![\n\t]|\r\n)[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A copy of plain data in which every string has been changed, the keys of objects included. */
export function mapText<Data>(data: Data, change: (text: string) => string): Data {
  if (typeof data === "string") return change(data) as Data;
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map((item) => mapText(item, change)) as Data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [change(key), mapText(value, change)]),
  ) as Data;
}
