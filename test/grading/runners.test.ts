import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { errorLines } from "../../src/grading/error-lines.js";
import { readTestReport } from "../../src/grading/test-report.js";
import { judge } from "../../src/grading/verifier.js";

const title = fc.stringMatching(/^[a-zé"'&<(][a-zé"'&<>()[\] ]{0,12}[a-zé\])]$/);
const suites = fc.uniqueArray(fc.tuple(title, fc.constantFrom("passed", "failed", "skipped")), {
  selector: ([name]) => name,
});

const escaped = (text) => text.replace(/["'&<>é]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const JUNIT = { passed: "", failed: "<failure>a &lt; b</failure>", skipped: "<skipped/>" };
const JEST = { passed: "✓", failed: "✕", skipped: "○ skipped" };
const VITEST = { passed: "✓", failed: "×", skipped: "↓" };

const RUNNERS = {
  "JUnit XML": {
    prefix: "a.B.",
    read: (tests) =>
      readTestReport("", undefined, [
        `<?xml version="1.0"?><testsuites><testsuite>${tests
          .map(
            ([name, status]) =>
              `<testcase classname="a.B" name="${escaped(name)}">${JUNIT[status]}</testcase>`,
          )
          .join("\r\n")}</testsuite></testsuites>`,
      ]),
  },
  Jest: {
    prefix: "a b.test.js > group > ",
    read: (tests) =>
      readTestReport(
        [
          "FAIL a b.test.js (5.1 s)\n  other\n    inner\n  group",
          ...tests.map(
            ([name, status], at) => `    ${JEST[status]} ${name}${at % 2 ? ` (${at} ms)` : ""}`,
          ),
          "\n  ● group › x\n\n    ✓ printed by a test",
        ].join("\r\n"),
      ),
  },
  Vitest: {
    prefix: "|unit| a.test.ts > group > ",
    read: (tests) =>
      readTestReport(
        tests
          .map(
            ([name, status], at) =>
              ` \x1b[32m${VITEST[status]}\x1b[39m |unit| a.test.ts > group > ${name} ${at}ms${at % 2 ? " (retry x1)" : ""}`,
          )
          .join("\n"),
      ),
  },
};

it.each(Object.entries(RUNNERS))("recovers every result of %s", (_, { prefix, read }) => {
  const recovers = (tests) => {
    const names = (wanted) =>
      tests.flatMap(([name, status]) => (status === wanted ? prefix + name : [])).sort();
    expect(read(tests)).toEqual({ passed: names("passed"), failed: names("failed") });
  };
  fc.assert(fc.property(suites, recovers), { seed: 6 });
});

describe("JUnit XML", () => {
  const report = `<testsuite>
    <testcase name="retried"><flakyFailure message="once"/></testcase>
    <testcase name="crashed"><error/><system-out><![CDATA[<testcase name="printed"/>]]></system-out></testcase>
  </testsuite>`;

  it("passes a test that passed on a rerun, and reads nothing from what tests print", () => {
    expect(readTestReport("PASSED t.py::a", undefined, [report])).toEqual({
      passed: ["retried"],
      failed: ["crashed"],
    });
  });

  it("gives way to the log if it is cut short, defines entities or is no report", () => {
    const useless = fc.oneof(
      fc.nat(report.length - 1).map((length) => report.slice(0, length)),
      fc.constantFrom(`<!DOCTYPE a [<!ENTITY b "c">]>${report}`, "<coverage/>"),
      fc.string(),
    );
    const givesWay = (xml) =>
      expect(readTestReport("PASSED t.py::a", undefined, [xml]).passed).toEqual(["t.py::a"]);
    fc.assert(
      fc.property(useless, (xml) => void givesWay(xml)),
      { seed: 6 },
    );
  });
});

describe("a verifier's list of required tests", () => {
  const verdictOn = (output, files, run = {}) =>
    judge(
      { output, exitCode: 0, timedOut: false, ...run },
      Object.entries({ "required-tests.json": '["a", "b"]', ...files }).map(([path, text]) =>
        textFile(path, text),
      ),
      [],
    );

  it("decides in the reward's place", () => {
    expect(
      verdictOn("PASSED a\nPASSED b\nPASSED c\nFAILED d", { "reward.txt": "0" }),
    ).toMatchObject({
      outcome: "pass",
      passedTests: ["a", "b"],
    });
    expect(verdictOn("PASSED a", { "reward.txt": "1" })).toMatchObject({
      outcome: "fail",
      failedTests: ["b"],
    });
  });

  it("is looked for in the whole output, if that was cut", () => {
    const whole = { "test-stdout.txt": "PASSED a\nPASSED b" };
    expect(verdictOn("PASSED a", whole, { truncated: true }).outcome).toBe("pass");
    expect(verdictOn("PASSED a", whole).outcome).toBe("fail");
  });
});

it("keeps the values of a failed Rust assertion, and drops the thread's number", () => {
  const log = "thread 'a' (96) panicked at src/lib.rs:9:5:\n  left: 1\n right: 0\nnote: run again";
  expect(errorLines(log)).toEqual(["left: 1", "right: 0", "thread 'a' panicked at src/lib.rs:N:"]);
});
