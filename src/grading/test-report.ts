import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { resultsInJestLog, resultsInVitestLog } from "./javascript-log.js";
import { resultsInJunit } from "./junit.js";
import type { TestResult } from "./test-result.js";

export type TestReport = { passed: string[]; failed: string[] };

const MAX_LINE = 2000;
const PASSING = /^(PASSED|XFAIL|PASS|ok|expected failure)$/;

const LINE_FORMATS = [
  // pytest -rA
  /^(?<status>PASSED|XFAIL|FAILED|ERROR) (?<name>[^\s([]\S*?(?:\[.*?\])?)(?: - .*)?$/,
  // pytest -v
  /^(?<name>[^\s:]+::\S.*?) (?<status>PASSED|XFAIL|FAILED|ERROR)(?: .*)?$/,
  // unittest -v, and cargo test
  /^(?:test )?(?<name>\S.*?) \.\.\. (?<status>ok|expected failure|FAIL|FAILED|ERROR)$/,
  // go test -v
  /^--- (?<status>PASS|FAIL): (?<name>\S+) \(/,
];

/** unittest prints a test's name, then whatever the test prints, and its status on a later line. */
const OPEN_UNITTEST_LINE = /^(?<name>\w+ \([\w.]+\)) \.\.\. /;
const LATE_UNITTEST_STATUS = /(?<status>ok|FAIL|ERROR)$/;
const UNITTEST_SUMMARY = /^={20,}$|^-{20,}$/;

const ctrfSchema = z.object({
  results: z.object({ tests: z.array(z.object({ name: z.string(), status: z.string() })) }),
});

/** Tests by name, from a CTRF report or JUnit XML if the verifier wrote any, else from its output. */
export function readTestReport(
  log: string,
  ctrf?: unknown,
  junit: readonly string[] = [],
): TestReport {
  const results = resultsInReports(ctrf, junit) ?? resultsInLog(log);
  const failed = new Set(results.filter(({ passed }) => !passed).map(({ name }) => name));
  const passed = new Set(results.filter(({ name }) => !failed.has(name)).map(({ name }) => name));
  return { passed: [...passed].sort(), failed: [...failed].sort() };
}

function resultsInReports(ctrf: unknown, junit: readonly string[]): TestResult[] | undefined {
  const report = ctrfSchema.safeParse(ctrf);
  if (report.success) {
    return report.data.results.tests
      .filter(({ status }) => status === "passed" || status === "failed")
      .map(({ name, status }) => ({ name, passed: status === "passed" }));
  }
  const results = junit.flatMap(resultsInJunit);
  return results.length > 0 ? results : undefined;
}

function resultsInLog(log: string): TestResult[] {
  const lines = stripVTControlCharacters(log).split("\n");
  const heads = lines.map((line) => line.slice(0, MAX_LINE).trimEnd());
  return [...resultsInLines(lines), ...resultsInJestLog(heads), ...resultsInVitestLog(heads)];
}

function resultsInLines(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  let open: { name: string; status?: string | undefined } | undefined;
  const record = ({ name, status }: { name?: string; status?: string | undefined }): void => {
    if (name && status) results.push({ name, passed: PASSING.test(status) });
  };
  for (const raw of lines) {
    const line = raw.trim();
    const head = line.slice(0, MAX_LINE);
    const opened = OPEN_UNITTEST_LINE.exec(head)?.groups?.name;
    if (open && (opened || UNITTEST_SUMMARY.test(head))) {
      record(open);
      open = undefined;
    }
    if (opened) open = { name: opened };
    if (open) {
      open.status = LATE_UNITTEST_STATUS.exec(line.slice(-5))?.groups?.status ?? open.status;
    } else {
      record(LINE_FORMATS.map((format) => format.exec(head)).find(Boolean)?.groups ?? {});
    }
  }
  record(open ?? {});
  return results;
}
