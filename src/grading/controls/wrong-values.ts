/** Ways to change what a test expects, so that no right solution meets it. */
import { STRING } from "./source.js";

/** Replaces the text from `start` to `end`. */
export type Splice = { start: number; end: number; text: string };

const NUMBER = /(?<![\w.])\d+(?=(\.\d+)?(?![\w.]))/;
const SCALAR = new RegExp(`${STRING}+|${NUMBER.source}|\\b([Tt]rue|[Ff]alse)\\b`, "g");
const NOT_VARIABLES = new RegExp(
  `\\b[rbfu]{1,2}(?=${STRING})|\\w+ *:|\\[\\w*\\]\\w+|\\b(pytest\\.|(set|list|tuple|sorted|approx|map)(?=[([])|vec!|([Tt]rue|[Ff]alse|None|null|nil|undefined)\\b|\\d\\w*)`,
  "g",
);
const OPPOSITES: Record<string, string> = {
  true: "false",
  false: "true",
  True: "False",
  False: "True",
};

export function insert(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/**
 * Changes the last value in an expression of literals. `code` is its masked `text`, which stands at
 * `at`. A number that may be a bound is moved `far`, so that no better solution reaches it.
 */
export function otherLiteral(
  { text, code, at }: { text: string; code: string; at: number },
  far = false,
): Splice | undefined {
  const last = [...code.matchAll(SCALAR)].at(-1);
  if (!last || /[a-z_$]/i.test(code.replace(NOT_VARIABLES, ""))) return undefined;
  const [found] = last;
  const start = at + last.index;
  const end = start + found.length;
  if (found.startsWith(STRING)) {
    const quotes = /("""|''')$/.test(text.slice(last.index + 3, end - at)) ? 3 : 1;
    return insert(end - quotes, "q");
  }
  const other = OPPOSITES[found] ?? (far ? `7${found}` : String(BigInt(found) + 1n));
  return { start, end, text: other };
}

/** For a file of data: its last number, which keeps its form, or else its last letter. */
export function otherData(text: string): Splice | undefined {
  const number = [...text.matchAll(new RegExp(NUMBER, "g"))].at(-1);
  if (number) return insert(number.index, "7");
  const letter = /\w\W*$/.exec(text.slice(-1000));
  return letter ? insert(text.length - letter[0].length + 1, "q") : undefined;
}

export function spliced(text: string, splices: readonly Splice[]): string {
  let result = "";
  let done = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start)) {
    if (splice.start < done) continue;
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}
