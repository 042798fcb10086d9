import { stripVTControlCharacters } from "node:util";
import { z } from "zod";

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

/** Tests by name, from a CTRF report if the verifier wrote one, else from its output. */
export function readTestReport(log: string, ctrf?: unknown): TestReport {
  const report = ctrfSchema.safeParse(ctrf);
  const results = report.success
    ? report.data.results.tests
        .filter(({ status }) => status === "passed" || status === "failed")
        .map(({ name, status }) => ({ name, passed: status === "passed" }))
    : resultsInLog(log);
  const failed = new Set(results.filter(({ passed }) => !passed).map(({ name }) => name));
  const passed = new Set(results.filter(({ name }) => !failed.has(name)).map(({ name }) => name));
  return { passed: [...passed].sort(), failed: [...failed].sort() };
}

function resultsInLog(log: string): { name: string; passed: boolean }[] {
  const results: { name: string; passed: boolean }[] = [];
  let open: { name: string; status?: string | undefined } | undefined;
  const record = ({ name, status }: { name?: string; status?: string | undefined }): void => {
    if (name && status) results.push({ name, passed: PASSING.test(status) });
  };
  for (const raw of stripVTControlCharacters(log).split("\n")) {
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
