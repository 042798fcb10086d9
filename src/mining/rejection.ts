const QUOTED_LINES = 4;
const QUOTED_CHARACTERS = 500;

/** This commit makes no task. The message says why, and mining goes on. */
export class Rejection extends Error {
  override readonly name = "Rejection";
}

/** A few lines of a log, to follow a reason. */
export function quoted(lines: readonly string[]): string {
  const text = lines
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(-QUOTED_LINES)
    .join(" | ");
  return text ? ` (${text.slice(-QUOTED_CHARACTERS)})` : "";
}
