import { posix } from "node:path";
import { quote } from "../system/shell.js";

// Text passes only through builtins, which have no limit on the size of an argument.

export type Replacement = {
  old: string;
  new: string;
  /** Otherwise `old` must occur exactly once. */
  everywhere?: boolean;
  /** If `old` is not there, try both without the space around them. */
  orTrimmed?: boolean;
};

export function writeCommand(path: string, text: string): string {
  return `mkdir -p -- ${quote(posix.dirname(path))} && printf %s ${quote(text)} >| ${quote(path)}`;
}

export function viewCommand(path: string, firstLine = 1, lines?: number): string {
  const from = firstLine > 1 ? ` | tail -n +${firstLine}` : "";
  const until = lines === undefined ? "" : ` | head -n ${lines}`;
  const file = quote(path);
  return `if [[ -d ${file} ]]; then ls -- ${file}; else cat -n -- ${file}${from}${until}; fi`;
}

/** Makes every replacement or none. An empty `old` fills a file that is missing or empty. */
export function replaceCommand(path: string, replacements: readonly Replacement[]): string {
  const create = `[[ -e $file ]] || { ${writeCommand(path, "")}; }`;
  return onFile(path, [
    ...(replacements[0]?.old === "" ? [create] : []),
    '[[ -f $file && -r $file ]] || fail "no such file"',
    // `read` succeeds only if it meets a NUL, which no variable can hold.
    `IFS= read -rd '' text < "$file" && fail "not a text file"`,
    ...replacements.flatMap(replacementLines),
    'printf %s "$text" >| "$file"',
  ]);
}

export function insertCommand(path: string, afterLine: number, text: string): string {
  return onFile(path, [
    'mapfile lines < "$file" || exit',
    `((\${#lines[@]} >= ${afterLine})) || fail "no line ${afterLine}"`,
    `printf %s "\${lines[@]:0:${afterLine}}" ${quote(`${text}\n`)} "\${lines[@]:${afterLine}}" >| "$file"`,
  ]);
}

/** A subshell keeps the variables, and `exit`, away from the agent's own shell. */
function onFile(path: string, lines: readonly string[]): string {
  const fail = 'fail() { echo "$file: $1" >&2; exit 1; }';
  return ["(", `LC_ALL=C file=${quote(path)}`, fail, ...lines, ")"].join("\n");
}

function replacementLines(replacement: Replacement): string[] {
  const assign = (change: (text: string) => string): string =>
    `old=${quote(change(replacement.old))} new=${quote(change(replacement.new))}`;
  if (replacement.old === "") {
    return ['[[ -z $text ]] || fail "the file exists"', `text=${quote(replacement.new)}`];
  }
  const found = '[[ $old && $text == *"$old"* ]]';
  const { old, orTrimmed, everywhere } = replacement;
  const lines = [assign((text) => text)];
  if (old.includes("\n")) {
    // The editors show a CRLF file with Unix line ends.
    lines.push(`${found} || { old=\${old//$'\\n'/$'\\r\\n'} new=\${new//$'\\n'/$'\\r\\n'}; }`);
  }
  if (orTrimmed && old !== old.trim()) lines.push(`${found} || ${assign((text) => text.trim())}`);
  lines.push(`${found} || fail "the text to replace is not there"`);
  if (!everywhere) {
    lines.push('[[ $text != *"$old"*"$old"* ]] || fail "the text to replace is there twice"');
  }
  return [...lines, `text=\${text//"$old"/"$new"}`];
}
