import { z } from "zod";
import { resultsInJunit } from "./junit.js";
import { TestLog } from "./test-log.js";
import type { TestResult } from "./test-result.js";

export type TestReport = { passed: string[]; failed: string[]; excused?: string[] };

const ctrfSchema = z.object({
  results: z.object({ tests: z.array(z.object({ name: z.string(), status: z.string() })) }),
});

/** Tests by name, from a CTRF report or JUnit XML if the verifier wrote any, else from its output. */
export function readTestReport(
  log: string | TestLog,
  ctrf?: unknown,
  junit: readonly string[] = [],
): TestReport {
  const results = resultsInReports(ctrf, junit) ?? resultsInLog(log);
  const failed = new Set(results.filter(({ passed }) => !passed).map(({ name }) => name));
  const passed = new Set(results.filter(({ name }) => !failed.has(name)).map(({ name }) => name));
  const excused = results.filter((result) => result.excused).map(({ name }) => name);
  return {
    passed: [...passed].sort(),
    failed: [...failed].sort(),
    ...(excused.length > 0 && { excused }),
  };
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

function resultsInLog(log: string | TestLog): TestResult[] {
  if (typeof log !== "string") return log.finish();
  const reader = new TestLog();
  reader.add(Buffer.from(log));
  return reader.finish();
}
