import fc from "fast-check";
import { expect, it } from "vitest";
import { PARSER_NAMES } from "../../../src/grading/swe/parsers.js";
import { END_MARKER, resolveLog } from "../../../src/grading/swe/resolution.js";
import { caseFor, marked } from "./logs.js";

const LISTED = { parser: "parse_log_pytest_v2", failToPass: ["new[a"], passToPass: ["old"] };
const GOOD = ["PASSED new[a b]", "PASSED old"];

it.each([
  ["all pass", marked(GOOD), []],
  [
    "an old test is skipped, and a new one fails as expected",
    marked(["XFAIL new[a b]", "SKIPPED old"]),
    [],
  ],
  ["another test fails", marked([...GOOD, "FAILED other - why"], 1), []],
  ["a new test is skipped", marked(["SKIPPED new[a b]", "PASSED old"]), ["new[a"]],
  ["a test is missing", marked(GOOD.slice(0, 1)), ["old"]],
  ["the tests behind a cut id disagree", marked([...GOOD, "FAILED new[a c]"], 1), ["new[a"]],
  ["the runner fails, and no test does", marked(GOOD, 2), ["new[a", "old"]],
  ["the log breaks off", marked(GOOD).split(END_MARKER)[0], ["new[a", "old"]],
])("when %s", (_, log, failed) => expect(resolveLog(log, LISTED).failed).toEqual(failed));

it("ignores durations in names for SWE-rebench V2 alone", () => {
  const listed = { parser: "parse_log_jq", failToPass: ["a [1.5 ms]"], passToPass: ["b in 2 sec"] };
  const log = marked(["PASS: a [9 ms]", "PASS: b in 3.1 msec"]);
  expect(resolveLog(log, { ...listed, ignoreDurations: true }).failed).toEqual([]);
  expect(resolveLog(log, listed).passed).toEqual([]);
});

it("places every listed test, and in the same way with Windows line ends", () => {
  fc.assert(
    fc.property(fc.constantFrom(...PARSER_NAMES).chain(caseFor), ({ log, ...listed }) => {
      const { passed, failed } = resolveLog(log, listed);
      expect([...passed, ...failed].sort()).toEqual(
        [...listed.failToPass, ...listed.passToPass].sort(),
      );
      expect(resolveLog(log.replaceAll("\n", "\r\n"), listed)).toEqual({ passed, failed });
    }),
    { seed: 6, numRuns: 200 },
  );
});
