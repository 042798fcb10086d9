/** SWE-bench's rule for when a task is resolved, as `swebench` 5.0.2 applies it. */
import { type FileTree, textFile } from "../../domain/files.js";
import type { ListedTests } from "../../domain/task.js";
import { parseLog, type Statuses } from "./parsers.js";

export const START_MARKER = ">>>>> Start Test Output";
export const END_MARKER = ">>>>> End Test Output";
export const EXIT_MARKER = ">>>>> Test Exit Code";
/** In `/logs/verifier`. A command's own output is cut at a size that these logs often pass. */
export const LOG_FILE = "test-output.txt";

const GAVE_UP = />>>>> (Patch Apply Failed|Reset Failed|Tests Errored|Tests Timed Out)/;
const EXIT_CODE = new RegExp(`${EXIT_MARKER}:\\s*(-?\\d+)`);
const DURATION =
  /\s+in\s+\d+(\.\d+)?\s+m?sec\b|(\[\s*\d+(\.\d+)?\s*m?s\s*\]|\(\s*\d+(\.\d+)?\s*m?s\s*\))\s*$/gi;

/** The listed tests that count for the task, and those that count against it. */
export type Resolution = { passed: string[]; failed: string[] };

export function resolveLog(log: string, listed: ListedTests): Resolution {
  const plain = (name: string): string =>
    listed.ignoreDurations ? name.replace(DURATION, "").trim() : name;
  const reported = [...trustedStatuses(log.replace(/\r\n?/g, "\n"), listed.parser)];
  const statuses = new Map(reported.map(([name, status]) => [plain(name), status]));

  const resolution: Resolution = { passed: [], failed: [] };
  const sort = (
    names: readonly string[],
    counts: (status: string | undefined) => boolean,
  ): void => {
    for (const name of names) {
      resolution[counts(statusOf(plain(name), statuses)) ? "passed" : "failed"].push(name);
    }
  };
  sort(listed.failToPass, passes);
  sort(listed.passToPass, (status) => passes(status) || status === "SKIPPED");
  return resolution;
}

/** The reward and the report that a Harbor task's verifier would have left. */
export function asHarborLogs(logs: FileTree, listed: ListedTests): FileTree {
  const log = logs.find(({ path }) => path === LOG_FILE);
  if (log?.kind !== "file") return [];
  const resolution = resolveLog(log.content.toString(), listed);
  const tests = Object.entries(resolution).flatMap(([status, names]) =>
    names.map((name) => ({ name, status })),
  );
  return [
    textFile("ctrf.json", JSON.stringify({ results: { tests } })),
    textFile("reward.txt", resolution.failed.length === 0 ? "1" : "0"),
  ];
}

function passes(status: string | undefined): boolean {
  return status === "PASSED" || status === "XFAIL";
}

function trustedStatuses(log: string, parser: string): Statuses {
  const section = log.split(START_MARKER)[1]?.split(END_MARKER)[0];
  if (section === undefined || !log.includes(END_MARKER) || GAVE_UP.test(log)) return new Map();
  const marked = parseLog(parser, section);
  const statuses = marked.size > 0 ? marked : parseLog(parser, log);
  // A runner that ends badly with no failure to show did not print these lines.
  const endedBadly = Number(EXIT_CODE.exec(log)?.[1] ?? 0) !== 0;
  const explained = [...statuses.values()].some((status) => /^(FAILED|ERROR)$/.test(status));
  return endedBadly && !explained ? new Map() : statuses;
}

/** Datasets cut ids at a space inside the brackets. Such an id stands for all that it begins. */
function statusOf(name: string, statuses: Statuses): string | undefined {
  const isCut = name.split("[").length > name.split("]").length;
  if (statuses.has(name) || !isCut) return statuses.get(name);
  const found = [...statuses].filter(([id]) => id.startsWith(name)).map(([, status]) => status);
  return new Set(found.map(passes)).size === 1 ? found[0] : undefined;
}
