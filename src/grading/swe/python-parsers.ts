import type { Parser } from "./parsers.js";

const STATUS = "(?:FAILED|PASSED|SKIPPED|ERROR|XFAIL)";
const STATUS_FIRST = new RegExp(`^${STATUS}`);
const STATUS_LAST = new RegExp(`${STATUS}$`);
/** `SKIPPED [2] test_a.py:7: reason` counts tests, and names none. */
const SKIP_COUNT = /^SKIPPED\s+\[\d+\](\s|$)/;

function wordsOf(line: string): string[] {
  return line.match(/\S+/g) ?? [];
}

/** The summary of `pytest -rA`, with each id cut at its first space. */
export const pytest: Parser = function* (lines) {
  for (const line of lines) {
    if (!STATUS_FIRST.test(line) || SKIP_COUNT.test(line)) continue;
    const [status, name] = wordsOf(line.startsWith("FAILED") ? line.replaceAll(" - ", " ") : line);
    if (status && name) yield [name, status];
  }
};

/** A parameter that is an absolute path, as a temporary one is, keeps only its last part. */
export const pytestOptions: Parser = function* (lines) {
  for (const [id, status] of pytest(lines)) {
    const [, test, parameter] = /^([^[]*)\[(.*)\]/.exec(id) ?? [];
    const kept = parameter?.replace(/^(?!\/\/|.*\*)(?=\/).*\//, "/");
    yield [kept === undefined ? id : `${test}[${kept}]`, status];
  }
};

export const matplotlib: Parser = (lines) =>
  pytest(
    lines.map((line) =>
      line.replaceAll("MouseButton.LEFT", "1").replaceAll("MouseButton.RIGHT", "3"),
    ),
  );

/** Whole ids, without colours. Old versions of pytest put the status last. */
export const pytestV2: Parser = function* (lines) {
  for (const coloured of lines) {
    const line = coloured.replace(/\[\d+m/g, "").replace(/[^\0 -\uffff]/g, "");
    if (STATUS_FIRST.test(line)) {
      const [status, ...name] = wordsOf(line.replace(/^(FAILED.*?) - .*/s, "$1"));
      if (status && name.length > 0 && !SKIP_COUNT.test(line)) yield [name.join(" "), status];
    } else if (STATUS_LAST.test(line)) {
      const name = wordsOf(line);
      const status = name.pop();
      if (status && name.length > 0) yield [name.join(" "), status];
    }
  }
};

export const seaborn: Parser = function* (lines) {
  for (const line of lines) {
    const [first, second] = wordsOf(line);
    if (!first || !second) continue;
    if (line.startsWith("FAILED")) yield [second, "FAILED"];
    else if (!line.includes(" PASSED ")) {
      if (line.startsWith("PASSED")) yield [second, "PASSED"];
    } else if (second === "PASSED") yield [first, "PASSED"];
  }
};

const SYMPY_SIGNS: Record<string, string> = { ok: "PASSED", F: "FAILED", E: "ERROR" };

export const sympy: Parser = function* (lines) {
  for (const line of lines.filter((text) => text.includes(".py:"))) {
    const heading = /^[^ ]* (.*\.py:.*) /.exec(line)?.[1];
    if (heading) yield [heading, "FAILED"];
  }
  for (const line of lines) {
    const [, name, sign = ""] = /^(test_\S*)(?:\s.*)? (ok|F|E)$/.exec(line.trim()) ?? [];
    if (name) yield [name, SYMPY_SIGNS[sign] ?? ""];
  }
};

const DJANGO_ENDINGS: [ending: RegExp, status: string][] = [
  [/ \.\.\. (ok|OK| OK)$/, "PASSED"],
  [/ \.\.\. skipped/, "SKIPPED"],
  [/ \.\.\. FAIL$/, "FAILED"],
  [/ \.\.\. ERROR$/, "ERROR"],
];
/** One test's description runs into other output, and another's is run into by a migration's. */
const VERSION_TEST = "--version is equivalent to version";
const MIGRATION = /^Applying sites\.0002_alter_domain_unique\.\.\.(?=test_no_migrations)/;

/** `unittest -v`. A test that prints has its `ok` on a later line. */
export const django: Parser = function* (lines) {
  let latest: string | undefined;
  for (const line of lines.map((text) => text.trim())) {
    if (line.includes(VERSION_TEST)) yield [VERSION_TEST, "PASSED"];
    if (line.includes(" ... ")) latest = line.slice(0, line.indexOf(" ... "));
    for (const [ending, status] of DJANGO_ENDINGS) {
      const end = line.search(ending);
      const name = line.slice(0, end);
      if (end >= 0) yield [status === "PASSED" ? name.replace(MIGRATION, "") : name, status];
    }
    const [, heading, failed] = /^(FAIL|ERROR):\S*\s+(\S+)/.exec(line) ?? [];
    if (failed) yield [failed, heading === "FAIL" ? "FAILED" : "ERROR"];
    if (latest !== undefined && line.startsWith("ok")) yield [latest, "PASSED"];
  }
  yield* interrupted(lines);
};

/** The runner's own banner can stand between a test's name and its `ok`. */
const interrupted: Parser = function* (lines) {
  let waiting: string | undefined;
  for (const [index, line] of lines.entries()) {
    waiting ??= /^(.*?) \.\.\. Testing against Django installed in /.exec(line)?.[1];
    if (waiting === undefined || !line.endsWith(" silenced).") || lines[index + 1] !== "ok")
      continue;
    yield [waiting, "PASSED"];
    waiting = undefined;
  }
};
