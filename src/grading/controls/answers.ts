/** Finds the expected values that stand apart from their assertions, where a solution could read them. */
import type { Assertion } from "./assertions.js";
import type { Block, Line, Source } from "./source.js";
import { after, spanAt, within } from "./span.js";
import { insert, otherLiteral, type Splice } from "./wrong-values.js";

const NAMED = /\b(?:expect|want|answer)(?!\w*err)\w*["']? *(?::=|=(?!=)|:) */gi;
/** A member of a table of cases, which by custom ends with what is expected. */
const ROW = /(?<=(?:^|[,[{])\s*)[([{]/g;
const CALLED = /\b(?<name>\w+)(?:\(| (?=\S))/g;
const LAST_WORD = /\w(?=["']?\s*(\|\|.*)?$)/;

export function answersIn(source: Source, assertions: readonly Assertion[]): Assertion[] {
  const inline = new Set(
    assertions.filter(({ strength }) => strength !== "guess").map(({ line }) => line),
  );
  const indirect = assertions.filter(
    ({ strength }) => strength === "wrapped" || strength === "negated",
  );
  const tabled = new Set(indirect.map(({ line }) => line.block));
  const defined = [
    ...source.code.matchAll(/^\s*(?:function |const )?(\w+) ?(?:\(.*\) ?\{|= .*=>)/gm),
  ];
  const helpers = new Set([
    ...[...tabled].map(({ title }) => title),
    ...defined.map(([, name]) => name),
  ]);
  const answers: Assertion[] = [];
  const lastRows = new Map<Block, Assertion>();
  for (const line of source.lines) {
    if (!line.changeable || line.conditional || inline.has(line)) continue;
    answers.push(...literalsAfter(NAMED, source, line));
    const isTable = tabled.has(line.block) || (line.block.title === "" && tabled.size > 0);
    const rows = [
      ...(isTable ? literalsAfter(ROW, source, line) : []),
      ...helperCases(source, line, helpers),
    ];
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

/** Calls of the file's own checking functions, which by custom end with what is expected too. */
function helperCases(
  source: Source,
  line: Line,
  helpers: ReadonlySet<string | undefined>,
): Assertion[] {
  const code = source.code.slice(line.start, line.start + line.text.length);
  return [...code.matchAll(CALLED)].flatMap((found) => {
    const startsStatement = /(^|[{;:]|await)\s*$/.test(code.slice(0, found.index));
    if (!startsStatement || !helpers.has(found.groups?.name)) return [];
    let splice: Splice | undefined;
    if (found[0].endsWith("(")) {
      const given = within(spanAt(source, line.start + found.index + found[0].length), "");
      const comma = given.flat.replace(/,$/, "").lastIndexOf(",");
      splice = comma < 0 ? undefined : otherLiteral(after(given, comma + 1), true);
    } else if (source.language === "shell" && LAST_WORD.test(code)) {
      splice = insert(line.start + code.search(LAST_WORD) + 1, "7");
    }
    return splice ? { strength: "value", splices: [splice], line } : [];
  });
}
