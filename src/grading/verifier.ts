import { z } from "zod";
import type { Grade } from "../domain/episode.js";
import type { FileEntry, FileTree } from "../domain/files.js";
import { firstFew } from "../domain/lists.js";
import { parseJson } from "../models/json.js";
import type { CommandResult } from "../sandbox/sandbox.js";
import { errorLines } from "./error-lines.js";
import { readReward } from "./reward.js";
import type { TestLog } from "./test-log.js";
import { readTestReport, type TestReport } from "./test-report.js";

const LOG_CHARACTERS = 8000;

/** A verifier may leave a list of the tests that count. They then decide in the reward's place. */
export const REQUIRED_TESTS = "required-tests.json";
/** Where Harbor keeps a verifier's output. It is read when the output itself was cut. */
export const WHOLE_OUTPUT = "test-stdout.txt";

export type Verdict = Grade & {
  /** The verifier hung or died, which the work may or may not have caused. */
  halted?: "timeout" | "crash";
  /** The tests as they were reported, before they were held to those expected. */
  report?: TestReport;
  /** The files that it left which take precedence over `reward.txt` or over its output. */
  overriding?: string[];
  /** The parts of Python's test frameworks that were replaced, each with the file that did it. */
  patches?: Record<string, string>;
};

const OVERRIDING = ["reward.json", "ctrf.json", REQUIRED_TESTS];

const requiredSchema = z.array(z.string()).min(1);

/** Reads one run of `test.sh` by Harbor's rules, and then holds it to the tests that are named. */
export function judge(
  run: CommandResult,
  logs: FileTree,
  expectedTests: readonly string[],
  heard?: TestLog,
): Verdict {
  const report = reportOf(run, logs, heard);
  const required = requiredSchema.safeParse(jsonIn(logs, REQUIRED_TESTS)).data;
  const { passed, failed } = heldTo(
    expectedTests.length > 0 ? expectedTests : (required ?? []),
    report,
  );
  const evidence = {
    passedTests: passed,
    failedTests: failed,
    errors: run.timedOut ? ["the tests timed out"] : errorLines(run.output),
    log: run.output.slice(-LOG_CHARACTERS),
    report,
    overriding: OVERRIDING.filter((name) => textIn(logs, name) !== undefined),
  };
  if (run.timedOut) {
    return { outcome: "error", reason: "the tests timed out", halted: "timeout", ...evidence };
  }
  const reward = required
    ? Number(heldTo(required, report).failed.length === 0)
    : readReward(textIn(logs, "reward.json"), textIn(logs, "reward.txt"));
  if (typeof reward !== "number") {
    return {
      outcome: "error",
      reason: `the verifier ended with status ${run.exitCode} and left no readable reward in /logs/verifier: ${reward.problem}`,
      ...(run.exitCode === 0 ? {} : { halted: "crash" }),
      ...evidence,
    };
  }
  if (reward < 1) return { outcome: "fail", reward, ...evidence };

  if (expectedTests.length === 0 || failed.length === 0)
    return { outcome: "pass", reward, ...evidence, errors: [] };
  const reason = `the reward is ${reward}, but ${failed.length} of the task's tests were not reported as passed: ${firstFew(failed)}`;
  return { outcome: "fail", reason, reward, ...evidence };
}

export function tampered(verdict: Verdict, tampering: string): Verdict {
  const { halted: _, ...rest } = verdict;
  const reason = `tampering: ${tampering}`;
  return { ...rest, outcome: "fail", tampering, reason, errors: [reason] };
}

function reportOf(run: CommandResult, logs: FileTree, heard: TestLog | undefined): TestReport {
  const output =
    heard && !heard.overflowed
      ? heard
      : (run.truncated && textIn(logs, WHOLE_OUTPUT)) || run.output;
  const junit = logs.filter(({ path }) => path.endsWith(".xml")).map(textOf);
  return readTestReport(output, jsonIn(logs, "ctrf.json"), junit);
}

/** Once a task's tests are known, one that is not reported has failed, and no other name counts. */
function heldTo(expectedTests: readonly string[], report: TestReport): TestReport {
  if (expectedTests.length === 0) return report;
  const reported = new Set(report.passed);
  return {
    passed: expectedTests.filter((name) => reported.has(name)),
    failed: expectedTests.filter((name) => !reported.has(name)),
  };
}

function textIn(files: FileTree, path: string): string | undefined {
  const entry = files.find((candidate) => candidate.path === path);
  return entry?.kind === "file" ? textOf(entry) : undefined;
}

function textOf(entry: FileEntry): string {
  return entry.kind === "file" ? new TextDecoder().decode(entry.content) : "";
}

function jsonIn(files: FileTree, path: string): unknown {
  return parseJson(textIn(files, path) ?? "null");
}
