/** Every parser of Pawl's own, on texts spliced from the pieces that the parsers look for. */
import fc from "fast-check";
import { expect, it } from "vitest";
import { InputError } from "../src/domain/errors.js";
import { inLayout, LAYOUT_NAMES } from "../src/domain/harness.js";
import { parseAnswer } from "../src/graders/detect.js";
import { errorClass, errorLines, maskValues } from "../src/grading/error-lines.js";
import { resultsInJunit } from "../src/grading/junit.js";
import { PARSER_NAMES, parseLog } from "../src/grading/swe/parsers.js";
import { readTestReport } from "../src/grading/test-report.js";
import { passagesOf } from "../src/harness/passages.js";
import { survey } from "../src/harness/survey.js";
import { splitInlineTests } from "../src/mining/inline-tests.js";
import { splitFences } from "../src/models/fences.js";
import { readTextCalls } from "../src/models/text-calls.js";
import { calledFunctions, withImports } from "../src/tasks/python-source.js";
import { parseRows } from "../src/tasks/rows.js";
import { parseTaskToml } from "../src/tasks/task-toml.js";

const PIECES = [
  ..."\n\r\t\0 '\"`\\{}[]()<>:,=#-.*/✓✕×›\u2028\uFEFF\uD800",
  ...[
    "\r\n",
    "    ",
    "```",
    "```bash\n",
    "---\n",
    "\u001b[31m",
    "__proto__",
    "constructor",
    "1e999",
    "null",
    "é",
  ],
  ...[
    "PASSED ",
    "FAILED ",
    "ERROR ",
    " ... ok",
    "--- FAIL: ",
    "test ",
    "a.py::b",
    "PASS ",
    "Error: ",
    "Traceback",
  ],
  ...[
    '<testsuite name="a">',
    '<testcase name="',
    "<failure/>",
    "</testcase>",
    "</testsuite>",
    "<![CDATA[",
    "&amp;",
    "<!DOCTYPE",
  ],
  ...[
    '{"task_id":',
    '"prompt":',
    '"test":',
    '"entry_point":',
    '"instance_id":',
    "def f(",
    "import ",
    "assert ",
  ],
  ...[
    "[environment]\n",
    "[verifier]\n",
    "timeout_sec = ",
    "memory = ",
    "name: ",
    "description: ",
    "#[cfg(test)]\n",
    "mod tests {",
  ],
  ...["drawback: ", "clean", "abstain"],
];
const text = fc
  .array(
    fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...PIECES) }, fc.string({ maxLength: 4 })),
    { maxLength: 60, size: "max" },
  )
  .map((pieces) => pieces.join(""));

const tools = [{ name: "bash", description: "", parameters: {} }];
const PARSERS = {
  "test output": (log) => readTestReport(log, []),
  "JUnit XML": resultsInJunit,
  "SWE logs": (log) => PARSER_NAMES.map((name) => parseLog(name, log)),
  "error lines": (log) => errorLines(log).map((line) => [errorClass(line), maskValues(line)]),
  "tool calls in text": (content) => readTextCalls({ content, toolCalls: [] }, tools),
  "Python source": (source) => [calledFunctions(source, source), withImports(source)],
  "Rust's inline tests": (source) => splitInlineTests("src/lib.rs", source),
  "a detector's answer": parseAnswer,
  rows: (source) => parseRows(source, "rows.jsonl"),
  "task.toml": (source) => parseTaskToml(source, "task.toml"),
  "an agent's files": (source) => {
    const files = {
      "AGENTS.md": source,
      ".claude/rules/a.md": `---\npaths: ${source}\n---\n@${source}`,
      ".claude/settings.json": source,
      ".codex/config.toml": source,
      ...Object.fromEntries(
        ["", ".claude/", ".agents/"].map((at) => [`${at}skills/a/SKILL.md`, `---\n${source}`]),
      ),
      "link.md": { link: source },
    };
    return LAYOUT_NAMES.map((name) =>
      survey(inLayout(name, files), name === "pawl" ? "builtin" : name),
    );
  },
  passages: (source) => passagesOf(source.split("\n"), "rule"),
};

const options = { seed: 7, numRuns: process.env.PAWL_TEST_LONG ? 100_000 : 300 };

it.each(Object.entries(PARSERS))("reads any %s, or refuses it as bad input", (_, parse) => {
  const readsOrRefuses = (source) => {
    try {
      return parse(source) !== undefined;
    } catch (error) {
      if (error instanceof InputError) return true;
      throw error;
    }
  };
  fc.assert(fc.property(text, readsOrRefuses), options);
});

it("loses no text when it splits a reply at its fences", () => {
  const visible = (source) => source.replaceAll(/\s/g, "");
  fc.assert(
    fc.property(text, (reply) => {
      expect(
        visible(
          splitFences(reply)
            .map(({ source }) => source)
            .join(""),
        ),
      ).toBe(visible(reply));
    }),
    options,
  );
});
