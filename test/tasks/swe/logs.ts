import fc from "fast-check";
import { END_MARKER, EXIT_MARKER, START_MARKER } from "../../../src/grading/swe/resolution.js";

export const marked = (lines: readonly string[], exitCode = 0): string =>
  [`+ : '${START_MARKER}'`, ...lines, `+ : '${END_MARKER}'`, `${EXIT_MARKER}: ${exitCode}`].join(
    "\n",
  );

export const NAMES = [
  "test_a",
  "test_b (app.Tests)",
  "t.py::test_c",
  "t.py::test_d[a b]",
  "t.py::test_d[a c]",
  "t.py::test_e[/tmp/x/é]",
  "t.py::test_e[//x/y]",
  "t.py::test_f[MouseButton.LEFT]",
  "Suite > works",
];

const PYTEST = ["PASSED", "PASSED", "FAILED", "SKIPPED", "ERROR", "XFAIL", "XPASS"];

/** The lines that each runner prints for a test, and the noise around them. */
const LINES: Record<string, (name: string) => string[]> = {
  pytest: (name) => [
    ...PYTEST.flatMap((status) => [
      `${status} ${name}`,
      `${status} ${name} - assert 1 - 2`,
      `\x1b[32m${status}\x1b[0m ${name}`,
      `${name} ${status}`,
      `${name} ${status} [ 50%]`,
    ]),
    "SKIPPED [2] t.py:3: why",
    "ERROR",
  ],
  django: (name) => [
    ...["ok", "OK", " OK", "FAIL", "ERROR", "skipped 'why'", "printed\nok", "printed"].map(
      (end) => `${name} ... ${end}`,
    ),
    `FAIL: ${name}`,
    `ERROR: ${name}`,
    `${name} ... Testing against Django installed in '/x'\nno issues (0 silenced).\nok`,
    `Applying sites.0002_alter_domain_unique...test_no_migrations ... ok`,
    "--version is equivalent to version",
  ],
  sympy: (name) => [`${name} ok`, `${name} F`, `${name} E`, `${name} f`, `___ a/t.py:${name} ___`],
  gotest: (name) => ["PASS", "FAIL", "SKIP"].map((sign) => `    --- ${sign}: ${name} (0.01s)`),
  cargo: (name) => ["ok", "FAILED", "ignored"].map((sign) => `test ${name} ... ${sign}`),
  jq: (name) => ["PASS", "FAIL", "SKIP", "XFAIL"].map((sign) => `${sign}: ${name}`),
  tap: (name) => [`ok 1 ${name}`, `not ok 2 ${name}`],
  jest: (name) => [`  ✓ ${name} (3 ms)`, `  ✓ ${name}`, `  ✕ ${name}`, `  ○ ${name}`],
  jest_json: (name) => [`[PASSED] ${name}`, `[FAILED] ${name}`],
  vitest: (name) => [` ✓ ${name} 3ms`, ` × ${name}`, ` ↓ ${name} [skipped]`],
  maven: (name) => [`+ mvn -Dtest=${name} test`, "[INFO] BUILD SUCCESS", "[INFO] BUILD FAILURE"],
  gradle_custom: (name) => [`${name} PASSED`, `${name} FAILED`, name, "PASSED", "> Task :x FAILED"],
};

/** A log in the parser's own dialect, with lists that also hold ids cut as the datasets cut them. */
export function caseFor(parser: string) {
  const linesOf = LINES[parser.replace("parse_log_", "")] ?? LINES.pytest;
  const lines = fc.array(fc.constantFrom(...NAMES.flatMap(linesOf), "", "noise"), {
    size: "medium",
    maxLength: 40,
  });
  const name = fc.constantFrom(...NAMES, ...NAMES.map((id) => id.split(" ")[0]));
  return fc.record({
    parser: fc.constant(parser),
    log: fc.tuple(lines, fc.constantFrom(0, 0, 1)).map(([body, code]) => marked(body, code)),
    failToPass: fc.array(name, { minLength: 1, maxLength: 1 }),
    passToPass: fc.array(name, { maxLength: 1 }),
  });
}
