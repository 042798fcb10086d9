import { addedLines, type Change, type Revision } from "./change.js";
import type { Ecosystem } from "./ecosystems/ecosystem.js";
import { type Declaration, declarationsIn } from "./signature.js";

const WORD = /[A-Za-z_$][\w$]*/g;
const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`\n]*`/g;
const TYPE = /^[\w ]*\b(type|interface|class|struct|enum|trait|record) /;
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
  const changed = change.sources.map((source) => newDeclarations(source, change.ecosystem));
  const wordsOf = (declarations: readonly Declaration[]): Set<string> =>
    new Set(declarations.flatMap(({ signature }) => signature.match(WORD) ?? []));
  // The words of the signatures that the tests use, among them the types that those take and give.
  const shown = wordsOf(changed.flat().filter(({ name }) => used.has(name)));
  const isNeeded = ({ name, signature }: Declaration): boolean =>
    used.has(name) || (shown.has(name) && TYPE.test(signature));

  const interfaceOf = (source: Revision, index: number): Interface => {
    const signatures = (changed[index] ?? []).filter(isNeeded).map(({ signature }) => signature);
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

function newDeclarations({ before, after }: Revision, { declarations }: Ecosystem): Declaration[] {
  const earlier = new Set(declarationsIn(before, declarations).map(({ signature }) => signature));
  return declarationsIn(after, declarations).filter(({ signature }) => !earlier.has(signature));
}
