/**
 * The log parsers that SWE rows name. A row lists its tests as its parser spells them, odd cuts
 * included, so these must agree with `swebench` and not with what the runners mean.
 */
import {
  django,
  matplotlib,
  pytest,
  pytestOptions,
  pytestV2,
  seaborn,
  sympy,
} from "./python-parsers.js";

export type Statuses = Map<string, string>;
/** Yields a name and a status for each result. A later result replaces an earlier one. */
export type Parser = (lines: readonly string[]) => Iterable<[name: string, status: string]>;

/** No result is this long, and patterns take too long on a line of data that is. */
const MAX_LINE = 20_000;

/** For runners that put a result on one line. `pattern` has the groups `name` and `sign`. */
function byLine(pattern: RegExp, [passed, failed, skipped]: readonly string[]): Parser {
  const meanings = new Map([
    [passed, "PASSED"],
    [failed, "FAILED"],
    [skipped, "SKIPPED"],
  ]);
  return function* (lines) {
    for (const line of lines) {
      const { name, sign = "" } = pattern.exec(line.trim())?.groups ?? {};
      const status = meanings.get(sign);
      if (name && status) yield [name, status];
    }
  };
}

/** A test is a run of `mvn -Dtest=NAME`. Results that come before their names are matched last. */
const maven: Parser = function* (lines) {
  const waiting: string[] = [];
  const early: string[] = [];
  for (const line of lines) {
    const started = /^.*-Dtest=(\S+)/.exec(line)?.[1];
    if (started) waiting.push(started);
    const build = /BUILD (SUCCESS|FAILURE)$/.exec(line.trim())?.[1];
    if (!build) continue;
    const status = build === "SUCCESS" ? "PASSED" : "FAILED";
    const name = waiting.shift();
    if (name) yield [name, status];
    else early.push(status);
  }
  for (const name of waiting) {
    const status = early.shift();
    if (status) yield [name, status];
  }
};

const gradle: Parser = function* (lines) {
  let waiting: string | undefined;
  for (const line of lines.map((text) => text.trim())) {
    const [, name = waiting, status] = /^(?:([^>].+)\s+)?(PASSED|FAILED)$/.exec(line) ?? [];
    if (name && status) {
      yield [name, status];
      waiting = undefined;
    } else if (/^[^>]\S*\s+>\s+\S+$/.test(line)) {
      waiting = line;
    }
  }
};

const named = (parser: Parser, names: string): [string, Parser][] =>
  names.split(" ").map((name) => [`parse_log_${name}`, parser]);

const PYTHON_PARSERS = new Map([
  ...named(pytest, "pytest astroid flask marshmallow pvlib pyvista sqlfluff xarray"),
  ...named(pytestOptions, "pytest_options pydicom requests pylint"),
  ...named(pytestV2, "pytest_v2 astropy scikit sphinx"),
  ...named(django, "django"),
  ...named(matplotlib, "matplotlib"),
  ...named(seaborn, "seaborn"),
  ...named(sympy, "sympy"),
]);

const PARSERS = new Map([
  ...PYTHON_PARSERS,
  ...named(byLine(/^--- (?<sign>\w+): (?<name>.+) \(.+\)$/, ["PASS", "FAIL", "SKIP"]), "gotest"),
  ...named(byLine(/^test\s+(?<name>\S+)\s+\.{3}\s+(?<sign>\w+)$/, ["ok", "FAILED"]), "cargo"),
  ...named(byLine(/^(?<sign>\w+):\s(?<name>.+)$/, ["PASS", "FAIL"]), "jq"),
  ...named(byLine(/^(?<sign>ok|not ok) \d+ (?<name>.+)$/, ["ok", "not ok"]), "tap"),
  ...named(byLine(/^(?<sign>.)\s+(?<name>.+?)(\s+\(\d+\s*m?s\))?$/, ["✓", "✕", "○"]), "jest"),
  ...named(byLine(/^\[(?<sign>\w+)\]\s(?<name>.+)$/, ["PASSED", "FAILED"]), "jest_json"),
  ...named(
    byLine(/^(?<sign>.)\s(?<name>.+?)(\s(\d+\s*m?s?|\[skipped\]))?$/, ["✓", "×", "↓"]),
    "vitest",
  ),
  ...named(maven, "maven"),
  ...named(gradle, "gradle_custom"),
]);

export const PARSER_NAMES: readonly string[] = [...PARSERS.keys()];

export function readsPython(parser: string): boolean {
  return PYTHON_PARSERS.has(parser);
}

export function parseLog(parser: string, log: string): Statuses {
  const parse = PARSERS.get(parser);
  if (!parse) throw new Error(`There is no log parser ${parser}.`);
  return new Map(parse(log.split("\n").map((line) => line.slice(0, MAX_LINE))));
}
