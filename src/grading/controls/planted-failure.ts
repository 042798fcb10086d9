import { type Block, type Source, topLevel } from "./source.js";
import { insert, type Splice } from "./wrong-values.js";

const LONGEST_HEADER = 2000;
const PYTHON = "assert 1 == 2";
/** With a condition, so that no compiler objects to what follows as unreachable. */
const JAVASCRIPT = "if (Date.now()) throw new Error();";

/** How a test's body opens, and the statement that fails it. */
const OPENINGS: [header: RegExp, failure: string][] = [
  [/^func \w+\((\w+) \*testing\.T\) \{/, "$1.Fail();"],
  [/^[a-z ]*fn \w+\(\)[^{\n]*\{/, "assert!(false);"],
  [/^[a-z ]*void \w+\([^{\n]*\{/, "if (true) throw new AssertionError();"],
  [/^(?:it|test)\b.*?(?:=>|function ?\w*\([^)]*\)) ?\{/, JAVASCRIPT],
];

/** A statement that fails a test in which no assertion was found, or else ends a whole script. */
export function plantedFailure(source: Source, block: Block): Splice | undefined {
  const { code, language } = source;
  if (source.lines.some(({ changeable }) => !changeable)) return undefined;
  if (block.title === "") {
    const failure = { python: PYTHON, javascript: JAVASCRIPT }[language as string];
    return failure === undefined ? undefined : insert(code.length, `\n${failure}\n`);
  }
  const header = code.slice(block.header, block.header + LONGEST_HEADER);
  if (language === "python") {
    const colon = topLevel(header, ":").length + 1;
    const gap = /^\s*/.exec(header.slice(colon))?.[0] ?? "";
    const separator = /\n[^\n]*$/.exec(gap)?.[0] ?? "; ";
    return insert(block.header + colon + gap.length, PYTHON + separator);
  }
  for (const [opening, failure] of OPENINGS) {
    const found = opening.exec(header);
    if (found)
      return insert(block.header + found[0].length, ` ${found[0].replace(opening, failure)}`);
  }
  return undefined;
}
