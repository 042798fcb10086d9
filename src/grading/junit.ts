import { XMLParser, XMLValidator } from "fast-xml-parser";
import { z } from "zod";
import type { TestResult } from "./test-result.js";

const LISTS = new Set(["testsuites", "testsuite", "testcase"]);

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  htmlEntities: true,
  isArray: (tag): boolean => LISTS.has(tag),
  // What tests print can be megabytes of text, and none of it is needed.
  stopNodes: ["*.system-out", "*.system-err", "*.failure", "*.error"],
});

const caseSchema = z.looseObject({ "@name": z.string(), "@classname": z.string().optional() });
const children = z.array(z.unknown()).default([]);
const suiteSchema = z.object({ testsuites: children, testsuite: children, testcase: children });

/**
 * The tests of a JUnit XML report, named `class.test`. Surefire's `flakyFailure` marks a test that
 * passed when it was run again, so it passes. A file that was cut short reports nothing.
 */
export function resultsInJunit(xml: string): TestResult[] {
  // A report needs no document type, and one could define entities that expand without bound.
  if (/^[^<]*(<\?[^>]*>[^<]*)?<!DOCTYPE/.test(xml) || XMLValidator.validate(xml) !== true)
    return [];
  try {
    return resultsInSuite(parser.parse(xml));
  } catch {
    return [];
  }
}

function resultsInSuite(element: unknown): TestResult[] {
  const suite = suiteSchema.safeParse(element).data;
  if (!suite) return [];
  return [
    ...[...suite.testsuites, ...suite.testsuite].flatMap(resultsInSuite),
    ...suite.testcase.flatMap(resultOfCase),
  ];
}

function resultOfCase(element: unknown): TestResult[] {
  const test = caseSchema.safeParse(element).data;
  if (!test) return [];
  const failed = "failure" in test || "error" in test;
  if ("skipped" in test && !failed) return [];
  const name = [test["@classname"], test["@name"]].filter(Boolean).join(".");
  return [{ name, passed: !failed }];
}
