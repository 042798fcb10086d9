const MAX_CHARACTERS = 500;
const MAX_LINES = 30;

/** A type has no body to give away, so all of it is shown. */
const TYPE = /^(export )?type [\w$]+(<.*>)? =|^export interface /;
const PYTHON = /^(async def|def|class) /;
const ARROW_FUNCTION = /^= (async )?\([^()]*\)(: [^=;]+)? =>/;
const UNION_MEMBER = /^\n\s*[|&]/;
const COMMENT = /\/\*.*?\*\/|(?<=\s)(\/\/|#) .*?$/gms;

export type Declaration = { name: string; signature: string };

/** Each of the `patterns` matches the first line of a declaration, and captures its `name`. */
export function declarationsIn(code: string, patterns: readonly RegExp[]): Declaration[] {
  const lines = code.split(/\r?\n/);
  return lines.flatMap((line, index) => {
    const head = line.slice(0, MAX_CHARACTERS);
    const name = patterns.map((pattern) => pattern.exec(head)?.groups?.name).find(Boolean);
    if (!name) return [];
    const text = lines
      .slice(index, index + MAX_LINES)
      .join("\n")
      .replace(COMMENT, "")
      .trimStart();
    return { name, signature: onOneLine(text.slice(0, endOfSignature(text))) };
  });
}

/** Where the declaration's body or value begins. */
function endOfSignature(text: string): number {
  const isType = TYPE.test(text);
  const stops = isType ? ";\n" : `{=;\n${PYTHON.test(text) ? ":" : ""}`;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    const opensType = character === "{" && (isType || /[:<|&] ?$/.test(text.slice(at - 2, at)));
    if ("([".includes(character) || opensType || (character === "{" && depth > 0)) depth++;
    else if (")]}".includes(character)) depth--;
    else if (depth > 0 || !stops.includes(character)) continue;
    else if (!(isType ? UNION_MEMBER : ARROW_FUNCTION).test(text.slice(at))) return at;
  }
  return text.length;
}

function onOneLine(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/\( /g, "(")
    .replace(/,? \)/g, ")")
    .trim()
    .slice(0, MAX_CHARACTERS);
}
