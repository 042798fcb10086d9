import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readTestReport } from "../../src/grading/test-report.js";
import { dataPath } from "../support/data.js";

const read = (name) => readFileSync(dataPath(`test-logs/${name}`), "utf8");

it.each(["pytest-getmoto", "pytest-pandas"])("agrees with the report made from %s", (name) => {
  const { FAIL_TO_PASS, PASS_TO_PASS } = JSON.parse(read(`${name}.report.json`)).tests_status;
  const { passed, failed } = readTestReport(read(`${name}.txt`));
  // Those reports cut a name at its first space.
  const cut = new Set(passed.map((test) => test.split(" ")[0]));
  expect(cut).toEqual(new Set([...FAIL_TO_PASS.success, ...PASS_TO_PASS.success]));
  expect(failed).toEqual([]);
});

it("reads gin's go test log", () => {
  const log = read("go-gin.txt");
  const named = (status) => new Set(log.match(new RegExp(`(?<=--- ${status}: )\\S+`, "g")));
  const { passed, failed } = readTestReport(log);
  expect(new Set(passed)).toEqual(named("PASS"));
  expect(new Set(failed)).toEqual(named("FAIL"));
  expect(passed.length).toBeGreaterThan(500);
});

it("reads Pulsar's JUnit report, where many tests run more than once", () => {
  const xml = read("junit-pulsar.xml");
  const { passed, failed } = readTestReport("", undefined, [xml]);
  expect(failed).toEqual(["org.apache.pulsar.AddMissingPatchVersionTest.testVersionStrings"]);
  const plain = xml.matchAll(/<testcase name="([^"]*)" time="[^"]*" classname="([^"]*)" ?\/>/g);
  expect(new Set(passed)).toEqual(new Set([...plain].map(([, name, group]) => `${group}.${name}`)));
});
