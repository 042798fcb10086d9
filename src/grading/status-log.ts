/** Runners that print a test's name, then whatever the test prints, and then its status. */

import { type LineReader, numbering, type Recorder } from "./test-result.js";

const PASSING = /^(PASSED|XFAIL|ok|expected failure)$/;
const EXCUSED = /^(XFAIL|expected failure)$/;
const CARGO_TEST = /^test \S+ \.\.\./;
const NOT_RUN = /^(skipped|SKIPPED|ignored|XPASS|unexpected success)/;

const WHOLE_LINES = [
  // pytest -rA
  /^(?<status>PASSED|XFAIL|FAILED|ERROR) (?<name>[^\s([]\S*?(?:\[.*?\])?)(?: - .*)?$/,
  // pytest -v
  /^(?<name>[^\s:]+::\S.*?) (?<status>PASSED|XFAIL|FAILED|ERROR)(?: .*)?$/,
  // cargo test, and runners that imitate it or unittest
  /^(?:test )?(?<name>\S.*?) \.\.\. (?<status>ok|expected failure|FAIL|FAILED|ERROR)$/,
];

/** How a runner begins a test's line, ends it, and begins its summary. */
const INTERRUPTED = [
  {
    start: /^(?<name>[^\s:]+\.py::[^\s[]+(?:\[.*?\])?) /,
    status: /(?<status>PASSED|XFAIL|XPASS|FAILED|ERROR|SKIPPED)(?: \(.*\))?(?: +\[ *\d+%\])?$/,
    summary: /^=+ .* =+$/,
  },
  {
    start: /^test (?<name>\S+) \.\.\.(?: |$)/,
    status: /(?<status>ok|FAILED|ignored)$/,
    summary: /^(failures:$|successes:$|test result: )/,
  },
];

const UNITTEST_ID = /(?<word>\w+) \((?<path>[\w.]+)\)$/;
const UNITTEST_STATUS =
  /(?<status>ok|FAIL|ERROR|expected failure|unexpected success|skipped ['"].*['"])$/;
const UNITTEST_FAILURE = /^(?:FAIL|ERROR): (?<id>\w+ \([\w.]+\))/;
const UNITTEST_TOTAL = /^Ran \d+ tests? in /;
const RULE = /(={20}|-{20})$/;
const DOTS = / \.\.\.( |$)/;
const LONGEST_ID = 500;

type Open = { name: string; status?: string | undefined };

function settle(record: Recorder, { name, status }: Partial<Open> = {}): void {
  if (!name || !status || NOT_RUN.test(status)) return;
  record({ name, passed: PASSING.test(status), ...(EXCUSED.test(status) && { excused: true }) });
}

export function statusReader(record: Recorder): LineReader {
  const unittest = unittestReader(record);
  const cargo = numbering(record);
  const recorderFor = (line: string): Recorder => (CARGO_TEST.test(line) ? cargo : record);
  let open: (Open & { record: Recorder; runner: (typeof INTERRUPTED)[number] }) | undefined;
  return (raw, last) => {
    const line = raw.trimStart();
    if (unittest(line, last)) return;
    const whole = WHOLE_LINES.find((format) => format.test(line))?.exec(line)?.groups;
    settle(recorderFor(line), whole);
    const runner = INTERRUPTED.find(({ start }) => start.test(line));
    if (open && (runner || open.runner.summary.test(line))) {
      settle(open.record, open);
      open = undefined;
    }
    const name = runner?.start.exec(line)?.groups?.name;
    if (runner && name && !whole) open = { name, runner, record: recorderFor(line) };
    // A test that is still open at the end never finished, whatever it printed.
    if (open) open.status = open.runner.status.exec(line)?.groups?.status ?? open.status;
  };
}

/**
 * Says whether the line lies within a test of `unittest -v`. The last status before the next test
 * counts, and the summary's list of failures overrules it. A test with a docstring is named by that.
 */
function unittestReader(record: Recorder): (line: string, last?: boolean) => boolean {
  const names = new Map<string, string>();
  let open: Open | undefined;
  let previous = "";
  return (line, last) => {
    const before = previous;
    previous = line;
    const started = startOf(line, before);
    const afterRule = RULE.test(before.slice(-20));
    const failed = afterRule ? UNITTEST_FAILURE.exec(line)?.groups?.id : undefined;
    if (started || failed || last || (afterRule && UNITTEST_TOTAL.test(line))) {
      settle(record, open);
      open = started && { name: started.name };
    }
    if (started) names.set(started.id, started.name);
    if (failed) settle(record, { name: names.get(failed) ?? "", status: "FAIL" });
    if (open) open.status = UNITTEST_STATUS.exec(line)?.groups?.status ?? open.status;
    return open !== undefined;
  };
}

function startOf(line: string, before: string): { id: string; name: string } | undefined {
  const dots = line.search(DOTS);
  if (dots < 0) return undefined;
  const label = line.slice(0, dots);
  const own = idEnding(label);
  if (own) return { id: own, name: own };
  const above = DOTS.test(before) ? undefined : idEnding(before);
  return above ? { id: above, name: label.replace(/^test /, "") } : undefined;
}

/** The `test_a (module.Class)` that ends a text, without what was printed just before it. */
function idEnding(text: string): string | undefined {
  if (!text.endsWith(")")) return undefined;
  const match = UNITTEST_ID.exec(text.slice(-LONGEST_ID));
  const { word, path } = match?.groups ?? {};
  if (!word || !path) return undefined;
  // From Python 3.11 the path ends with the method.
  const method = path.slice(path.lastIndexOf(".") + 1);
  if (path.includes(".") && word.endsWith(method)) return `${method} (${path})`;
  if (match?.[0] === text) return text;
  return word.includes("test") ? `${word.slice(word.indexOf("test"))} (${path})` : undefined;
}
