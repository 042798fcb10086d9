/** Finds the expected values that stand apart from their assertions, where a solution could read them. */
import type { Assertion } from "./assertions.js";
import type { Block, Line, Source } from "./source.js";
import { spanAt, within } from "./span.js";
import { insert, otherLiteral } from "./wrong-values.js";

const NAMED = /\b(?:expect|want|answer)(?!\w*err)\w*["']? *(?::=|=(?!=)|:) */gi;
/** A member of a table of cases, which by custom ends with what is expected. */
const ROW = /(?<=(?:^|[,[{])\s*)[([{]/g;
/** A script's own function, called with a case. */
const SHELL_CASE = /^\s*(?<name>\w+) .*\w(?=["']?\s*(\|\|.*)?$)/;

export function answersIn(source: Source, assertions: readonly Assertion[]): Assertion[] {
  const inline = new Set(assertions.map(({ line }) => line));
  const tabled = new Set(
    assertions.filter(({ strength }) => strength === "wrapped").map(({ line }) => line.block),
  );
  const answers: Assertion[] = [];
  const lastRows = new Map<Block, Assertion>();
  for (const line of source.lines) {
    if (!line.changeable || line.conditional || inline.has(line)) continue;
    answers.push(...literalsAfter(NAMED, source, line));
    const rows = source.language === "shell" ? shellCase(source, line) : [];
    if (tabled.has(line.block) || line.block.title === "") {
      rows.push(...(tabled.size > 0 ? literalsAfter(ROW, source, line) : []));
    }
    // Each row above a function is a test. Of a loop's, an early one would hide all the others.
    if (line.start < line.block.header) answers.push(...rows);
    else for (const row of rows) lastRows.set(line.block, row);
  }
  return [...answers, ...lastRows.values()];
}

function literalsAfter(start: RegExp, source: Source, line: Line): Assertion[] {
  const code = source.code.slice(line.start, line.start + line.text.length);
  return [...(start === ROW ? code : line.text).matchAll(start)].flatMap((found) => {
    const rest = spanAt(source, line.start + found.index + found[0].length);
    const span = within(rest, start === ROW ? "" : ",;\n");
    const isRow = start !== ROW || /^[^:]*,[^:]*\S$/.test(span.flat.trim());
    const splice = isRow ? otherLiteral(span, true) : undefined;
    return splice ? { strength: "value", splices: [splice], line } : [];
  });
}

function shellCase({ text }: Source, line: Line): Assertion[] {
  const found = SHELL_CASE.exec(line.text);
  if (!found || !new RegExp(`\\b${found.groups?.name} ?\\(\\)`).test(text)) return [];
  return [{ strength: "value", splices: [insert(line.start + found[0].length, "7")], line }];
}
