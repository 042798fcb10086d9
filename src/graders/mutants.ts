/** Makes probably wrong programs of a right one, each by one small change. It parses no language. */
import { type Random, shuffled } from "../search/random.js";

const SWAPS: Readonly<Record<string, string>> = {
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
  "<=": ">",
  ">=": "<",
  "<": ">=",
  ">": "<=",
  "+=": "-=",
  "-=": "+=",
  "*=": "+=",
  "+": "-",
  "-": "+",
  "*": "+",
  "/": "*",
  "//": "%",
  "%": "*",
  "&&": "||",
  "||": "&&",
  and: "or",
  or: "and",
  True: "False",
  False: "True",
  true: "false",
  false: "true",
  min: "max",
  max: "min",
  any: "all",
  all: "any",
};

/** Strings and comments are tokens too, so that nothing inside them is changed. */
const TOKEN =
  /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|(?<=^|;|\{)[ \t]*\/\/.*|\/\*[\s\S]*?\*\/|[\w.]+|[-+*/%<>=!&|]+/gm;

export type Mutant = { text: string; change: string };

/** In random order. Lines that `original` has too are left alone, since the task did not ask for them. */
export function* mutantsOf(source: string, original: string, random: Random): Generator<Mutant> {
  const given = new Set(original.split("\n").map((line) => line.trim()));
  for (const { 0: token, index } of shuffled([...source.matchAll(TOKEN)], random)) {
    const isNumber = /^\d{1,9}$/.test(token);
    if (!isNumber && !Object.hasOwn(SWAPS, token)) continue;
    const before = source.slice(0, index);
    const end = source.indexOf("\n", index);
    const line = source.slice(before.lastIndexOf("\n") + 1, end === -1 ? undefined : end).trim();
    if (given.has(line)) continue;
    const changed = isNumber ? Number(token) + 1 : SWAPS[token];
    yield {
      text: `${before}${changed}${source.slice(index + token.length)}`,
      change: `${token} changed to ${changed} in: ${line.slice(0, 200)}`,
    };
  }
}
