import type { LineReader, Recorder } from "./test-result.js";

const JEST_FILE = /^ ?(?:PASS|FAIL) +(?:\.\/)?(?<file>\S.*?\.[cm]?[jt]sx?)(?: \(\d[^()]*\))?$/;
const JEST_TEST = /^(?<mark>[✓✕○✎]) (?<title>.*?)(?: \(\d+(?:\.\d+)? ?m?s\))?$/;
const JEST_INDENT = 2;

const VITEST_TEST = /^ +(?<mark>[✓×]) +(?<name>\S.*?\.[cm]?[jt]sx?(?::\d+:\d+)? > .*)$/;
const VITEST_NOTES = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;

/** `jest --verbose` prints a tree under each file. A test is named `file > group > test`. */
export function jestReader(record: Recorder): LineReader {
  let path: string[] = [];
  return (line) => {
    const file = JEST_FILE.exec(line)?.groups?.file;
    const text = line.trimStart();
    const depth = Math.floor((line.length - text.length) / JEST_INDENT);
    if (file || depth === 0) {
      path = file ? [file] : [];
    } else if (path.length > 0) {
      const { mark, title } = JEST_TEST.exec(text)?.groups ?? {};
      path = [...path.slice(0, depth), title ?? text];
      if (mark === "✓" || mark === "✕") record({ name: path.join(" > "), passed: mark === "✓" });
    }
  };
}

/** `vitest --reporter=verbose` prints each test's whole name, in the same form. */
export function vitestReader(record: Recorder): LineReader {
  return (line) => {
    const { mark, name } = VITEST_TEST.exec(line)?.groups ?? {};
    if (name) record({ name: name.replace(VITEST_NOTES, ""), passed: mark === "✓" });
  };
}
