import { stripVTControlCharacters } from "node:util";

const MAX_ERRORS = 100;
const MAX_CHARACTERS = 300;

const EXCEPTION =
  /^(?:E\s+\S|(?:Caused by: |Uncaught )?[\w.$]*(?:Error|Exception|Exit|Interrupt)\b(?:$|:| \[))/;
const COMPLAINT =
  /error|fail|panic|expected|assert|not found|no such|denied|mismatch|_test\.go:|^(left|right|received):/i;

/** What differs between two runs of the same failure. Values stay: another value is another fault. */
const INCIDENTAL: readonly [RegExp, string][] = [
  [/\b0x[\da-f]{6,}\b/gi, "0x…"],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<uuid>"],
  [/\/tmp\/[^\s'":]+/g, "/tmp/…"],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,]\d+Z?/g, "<time>"],
  [/(\bin |\(|\t)\d+(?:\.\d+)? ?m?s(?:econds)?\b/g, "$1<duration>"],
  [/^(thread '.*?') \(\d+\)/, "$1"],
  [/\bline \d+/g, "line N"],
  [/(\.[a-z]{1,4}):\d+(?::\d+)?/g, "$1:N"],
  [/\s+/g, " "],
];

/** The verifier's errors: its exceptions, or else its complaints, or else its last line. */
export function errorLines(log: string): string[] {
  const lines = stripVTControlCharacters(log)
    .split("\n")
    .map((line) => line.trim().slice(0, 2 * MAX_CHARACTERS))
    .filter(Boolean);
  const found = [EXCEPTION, COMPLAINT]
    .map((pattern) => lines.filter((line) => pattern.test(line)))
    .find((matches) => matches.length > 0);
  const normalised = (found ?? lines.slice(-1)).map((line) =>
    INCIDENTAL.reduce((text, [pattern, mask]) => text.replace(pattern, mask), line).slice(
      0,
      MAX_CHARACTERS,
    ),
  );
  return [...new Set(normalised)].sort().slice(0, MAX_ERRORS);
}

/** An error's class alone, as its message can quote the values that a hidden test expects. */
export function errorClass(line: string): string | undefined {
  return (
    /\b[A-Z]\w{0,40}(?:Error|Exception)\b/.exec(line)?.[0] ??
    (/^E assert\b/.test(line) ? "AssertionError" : undefined)
  );
}

/** Hides numbers, quoted text and collections, and both sides of a failed assertion. */
export function maskValues(line: string): string {
  if (/assert|expect/i.test(line)) {
    return `${errorClass(line) ?? "expectation"}: ${/ (!=|==|not in|not found in|is not|not raised|<=?|>=?)( |$)/.exec(line)?.[0].replace(/^ (.*?) ?$/, "… $1 …") ?? "…"}`;
  }
  return line.replace(/(["'`]).*?(\1|$)|[[{(].*([\]})]|$)|-?\d+(\.\d+)?/g, "…");
}
