/**
 * A rough reading of a test file in any language. A mistake here costs little, since admission runs
 * every change that is made from it, and keeps only those that work.
 */

export type Language = "python" | "javascript" | "shell" | "compiled";

/** A function of the file, or with an empty title all that is outside any. */
export type Block = { title: string; header: number };

export type Line = {
  number: number;
  start: number;
  text: string;
  block: Block;
  depth: number;
  /** Whether one right solution might reach it, and another not. */
  conditional: boolean;
  /** In a patch, only added lines can change. */
  changeable: boolean;
};

export type Source = { text: string; code: string; language: Language; lines: Line[] };

/** Stands for each character of a string in `code`. */
export const STRING = "§";

const EXTENSIONS: [RegExp, Language][] = [
  [/\.py$/, "python"],
  [/\.[cm]?[jt]sx?$/, "javascript"],
  [/\.(go|rs|java|kt|c|cc|cpp|cs)$/, "compiled"],
  [/\.(sh|bash|bats|mk)$|(^|\/)(GNU)?[Mm]akefile$/, "shell"],
];
const PATCH = /\.(patch|diff)$/;

const QUOTED = /"""[\s\S]*?"""|'''[\s\S]*?'''|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const HASH_STYLE = new RegExp(`${QUOTED.source}|(?<![^\\s])#.*`, "g");
const SLASH_STYLE = new RegExp(
  `${QUOTED.source}|(?<![^\\s;])//.*|(?<![^\\s])/\\*[\\s\\S]*?\\*/`,
  "g",
);

const HEADERS = [
  /^(?:async )?def (?<title>\w+)/,
  /^func (?:\([^)]*\) )?(?<title>\w+)/,
  /^(?:pub |public |async )*(?:fn|void) (?<title>\w+)/,
  /^(?:it|test)(?:\.\w+)*(?:\(.*\))?\(\s*["'`](?<title>[^"'`%$\\]+)/,
];
const BRANCH = /^[} ]*(if(?! __name__)|elif|else|except|catch|case|switch|select|try)\b/;

export function languageOf(path: string, text: string): Language | undefined {
  const named = PATCH.test(path)
    ? [...text.matchAll(/^\+\+\+ (\S+)/gm)].map(([, at]) => at)
    : [path];
  const known = named.flatMap((name = "") => EXTENSIONS.filter(([ending]) => ending.test(name)));
  const program = /^#!.*?(python|node|sh)/.exec(text)?.[1];
  if (known[0] || !program) return known[0]?.[1];
  return program === "node" ? "javascript" : program === "sh" ? "shell" : "python";
}

/** The text with its comments blanked and its strings filled in, each character in its place. */
export function masked(text: string, language: Language): string {
  const style = language === "python" || language === "shell" ? HASH_STYLE : SLASH_STYLE;
  return text.replace(style, (found) =>
    /^[#/]/.test(found) ? found.replace(/./g, " ") : STRING.repeat(found.length),
  );
}

export function readSource(path: string, given: string, language: Language): Source {
  const isPatch = PATCH.test(path);
  const text = isPatch ? given.replace(/^-.*/gm, (line) => " ".repeat(line.length)) : given;
  const plain = isPatch ? text.replace(/^\+/gm, " ") : text;
  // A script's strings often hold the program that does the checking.
  const code = language === "shell" ? plain : masked(plain, language);
  const outside: Block = { title: "", header: 0 };
  const open: { indent: number; block: Block; branches: boolean }[] = [];
  const lines: Line[] = [];
  let decorated: Block | undefined;
  let start = 0;
  for (const whole of plain.split("\n")) {
    const line = whole.trim();
    const indent = whole.search(/\S/);
    if (indent >= 0 && !/^[ §)]/.test(code[start + indent] ?? "")) {
      while ((open.at(-1)?.indent ?? -1) >= indent) open.pop();
      let block = open.at(-1)?.block ?? outside;
      const title = HEADERS.map((header) => header.exec(line)?.groups?.title).find(Boolean);
      const nested = title !== undefined && block !== outside;
      if (block === outside && (title || line.startsWith("@"))) {
        block = Object.assign(decorated ?? {}, { title: title ?? "", header: start + indent });
        decorated = title ? undefined : block;
      }
      open.push({ indent, block, branches: nested || (language !== "shell" && BRANCH.test(line)) });
    }
    lines.push({
      number: lines.length + 1,
      start,
      text: whole,
      block: open.at(-1)?.block ?? outside,
      depth: open.length,
      conditional: open.slice(0, -1).some(({ branches }) => branches),
      changeable: !isPatch || given[start] === "+",
    });
    start += whole.length + 1;
  }
  return { text: plain, code, language, lines };
}

/**
 * Masked code as far as its expression goes, with all that is inside brackets blanked. It ends at
 * one of `stops`, or at a bracket or a quote that it did not open.
 */
export function topLevel(code: string, stops: string): string {
  let depth = 0;
  let flat = "";
  for (const character of code.split("")) {
    if (`"'`.includes(character) || (depth === 0 && `${stops})]}`.includes(character))) break;
    if (")]}".includes(character)) depth--;
    flat += depth > 0 ? "_" : character;
    if ("([{".includes(character)) depth++;
  }
  return flat;
}
