import { quote } from "../system/shell.js";

// Rust keeps unit tests in the file that they test. As rustfmt lays such a module out, it ends at
// the first brace that has a line to itself. The two patterns say the same, here and for sed.
const MODULE = /^#\[cfg\(test\)\]\r?\n(pub )?mod \w+ \{\r?\n(.*\r?\n)*?\}\r?$\n?/gm;
const DELETE_MODULES = String.raw`/^#\[cfg\(test\)\]\r?$/{N;/\n(pub )?mod \w+ \{\r?$/{:more;N;/\n\}\r?$/!bmore;d}}`;

export function splitInlineTests(path: string, text: string): { code: string; tests: string } {
  if (!path.endsWith(".rs")) return { code: text, tests: "" };
  return { code: text.replace(MODULE, ""), tests: (text.match(MODULE) ?? []).join("") };
}

/** A script that swaps a file's test modules for those in `replacement`, and keeps its code. */
export function replaceInlineTests(path: string, replacement: string): string {
  const file = quote(`./${path}`);
  return `sed -E -i ${quote(DELETE_MODULES)} ${file} && { echo; cat ${quote(replacement)}; } >>${file}`;
}
