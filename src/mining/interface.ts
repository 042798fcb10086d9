import { addedLines, type Change, type Revision } from "./change.js";

const MAX_SIGNATURE = 300;
const WORD = /[A-Za-z_$][\w$]*/g;
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`\n]*`/g;
const COMMENT = /^(\/\/|\/?\*|#(?!\[))/;
/** Where a field, a key or a variant gets its name: in a list or a record, or after `self`. */
const MEMBER =
  /(?:^(?:pub |readonly |public )?|[{,] )(?<listed>[A-Za-z_]\w*)(?=\??:|,|$| = | +[\w*[\].]+(?: `.*`)?$)|\b(?:self|this)\.(?<own>\w+) =/g;

/** What the hidden tests need from one file, and that nobody could guess. */
export type Interface = { path: string; signatures: string[]; names: string[]; texts: string[] };

type Subject = Pick<Change, "sources" | "tests" | "ecosystem">;

/** `existing` is the code that the agent starts from. No function's body is ever given. */
export function interfacesOf(change: Subject, existing: readonly string[]): Interface[] {
  const tests = change.tests.map(({ after }) => after).join("\n");
  const used = new Set(tests.match(WORD));
  const known = new Set(existing.flatMap((text) => text.match(WORD) ?? []));
  const { declarations } = change.ecosystem;

  const interfaceOf = (source: Revision): Interface => {
    const earlier = new Set(declared(source.before, declarations).map(({ text }) => text));
    const signatures = declared(source.after, declarations)
      .filter(({ name, text }) => used.has(name) && !earlier.has(text))
      .map(({ text }) => text);
    const shown = new Set(signatures.join(" ").match(WORD));
    const lines = addedLines(source).filter((line) => !COMMENT.test(line));
    const names = lines
      .flatMap((line) => [...line.matchAll(MEMBER)])
      .map(({ groups }) => groups?.listed ?? groups?.own ?? "")
      .filter((name) => used.has(name) && !known.has(name) && !shown.has(name));
    const texts = lines
      .filter((line) => !/^(import|from|use)\b|\bfrom ["']/.test(line))
      .flatMap((line) => line.match(STRING) ?? [])
      .map((literal) => literal.slice(1, -1))
      .filter((text) => /\p{L}{3}/u.test(text) && tests.includes(text))
      .filter((text) => !existing.some((code) => code.includes(text)));
    return {
      path: source.path,
      signatures,
      names: [...new Set(names)],
      texts: [...new Set(texts)],
    };
  };
  return change.sources
    .map(interfaceOf)
    .filter(({ signatures, names, texts }) => signatures.length + names.length + texts.length > 0);
}

function declared(code: string, patterns: readonly RegExp[]): { name: string; text: string }[] {
  const lines = code.split(/\r?\n/);
  return lines.flatMap((line, index) => {
    const head = line.slice(0, MAX_SIGNATURE);
    const name = patterns.map((pattern) => pattern.exec(head)?.groups?.name).find(Boolean);
    return name ? { name, text: signatureOf(lines.slice(index, index + 20).join("\n")) } : [];
  });
}

/** A declaration up to its body or its value, on one line. */
function signatureOf(declaration: string): string {
  const text = declaration.trimStart();
  const colonEnds = /^(async def|def|class) /.test(text);
  let depth = 0;
  let end = 0;
  for (; end < text.length; end++) {
    const character = text.charAt(end);
    if ("([".includes(character)) depth++;
    else if (")]".includes(character)) depth--;
    else if (depth === 0 && ("{=;\n".includes(character) || (colonEnds && character === ":")))
      break;
  }
  return text
    .slice(0, end)
    .replace(/\s+/g, " ")
    .replace(/\( /g, "(")
    .replace(/,? \)/g, ")")
    .trim()
    .slice(0, MAX_SIGNATURE);
}
