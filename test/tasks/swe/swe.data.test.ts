import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { PARSER_NAMES, parseLog } from "../../../src/grading/swe/parsers.js";
import { resolveLog } from "../../../src/grading/swe/resolution.js";
import { loadTasks } from "../../../src/tasks/load.js";
import { dataPath } from "../../support/data.js";
import { folderOf, textIn } from "../folders.js";
import { caseFor } from "./logs.js";
import { askSwebench } from "./peer.js";

const read = (name) => readFileSync(dataPath(name), "utf8");

/** Whether each case is resolved, after checking that `swebench` says the same, test for test. */
async function agreedVerdicts(cases) {
  const theirs = await askSwebench("judge", { cases });
  return cases.map(({ log, ...listed }, index) => {
    const resolved = resolveLog(log, { ...listed, ignoreDurations: false }).failed.length === 0;
    const statuses = Object.fromEntries(parseLog(listed.parser, log));
    expect({ resolved, statuses }, `${listed.parser}\n${log.slice(0, 3000)}`).toEqual(
      theirs[index],
    );
    return resolved;
  });
}

it("loads the SWE-bench Verified rows", async () => {
  const { tasks, rejected } = await loadTasks(dataPath("swe-rows/swe-bench-verified.jsonl"));
  expect([tasks.length, rejected]).toEqual([5, []]);
  const task = tasks.at(-1);
  expect(task).toMatchObject({
    id: "astropy__astropy-13453",
    language: "python",
    repository: "astropy/astropy",
    createdAt: "2022-07-14T10:04:40.000Z",
    workdir: "/testbed",
    verifier: { listedTests: { parser: "parse_log_astropy", failToPass: { length: 1 } } },
  });
  expect(task.instruction).not.toContain("Welcome to Astropy");
  expect(textIn(task.files.environment, "Dockerfile")).toContain(
    "FROM swebench/sweb.eval.x86_64.astropy_1776_astropy-13453:latest\n",
  );
  expect(textIn(task.files.tests, "eval.sh")).toContain(
    "\npytest -rA 'astropy/io/ascii/tests/test_html.py'\n",
  );
});

it("loads the SWE-rebench V2 row", async () => {
  const { tasks } = await loadTasks(dataPath("swe-rows/swe-rebench-v2.json"));
  expect(tasks).toMatchObject([
    {
      language: "c",
      createdAt: "2020-12-30T03:14:33.000Z",
      workdir: "/netcdf-c",
      verifier: { listedTests: { parser: "parse_log_jq", failToPass: { length: 12 } } },
    },
  ]);
  expect(textIn(tasks[0].files.tests, "eval.sh")).toContain("\nmake check\n");
});

it.each([
  ["swe-bench-verified.jsonl", "snappy", (text) => text.trim().split("\n").map(JSON.parse)],
  ["swe-rebench-v2.json", "zstd", JSON.parse],
])("%s gives the same tasks as Parquet, with %s", async (name, compression, parse) => {
  const path = join(folderOf({}), "rows.parquet");
  await askSwebench("write_parquet", { rows: parse(read(`swe-rows/${name}`)), path, compression });
  expect(await loadTasks(path)).toEqual(await loadTasks(dataPath(`swe-rows/${name}`)));
});

it("agrees with swebench on the public logs, under every parser", async () => {
  const pytest = ["getmoto", "pandas"].map((name) => {
    const { tests_status: lists } = JSON.parse(read(`test-logs/pytest-${name}.report.json`));
    const log = read(`test-logs/pytest-${name}.txt`);
    return { log, failToPass: lists.FAIL_TO_PASS.success, passToPass: lists.PASS_TO_PASS.success };
  });
  const go = {
    log: read("test-logs/go-gin.txt"),
    failToPass: ["TestBasicAuth"],
    passToPass: ["TestBasicAuth401"],
  };
  const junit = { ...go, log: read("test-logs/junit-pulsar.xml") };
  const everyParser = [...pytest, go, junit].flatMap((logged) =>
    PARSER_NAMES.map((parser) => ({ ...logged, parser })),
  );
  // These logs are of `pytest -v`, whose progress column none of swebench's parsers expects.
  const withoutProgress = pytest.map((logged) => ({
    ...logged,
    parser: "parse_log_pytest_v2",
    log: logged.log.replace(/ +\[ *\d+%\]$/gm, ""),
  }));
  const passing = [...withoutProgress, { ...go, parser: "parse_log_gotest" }];
  const failing = passing.map((logged) => ({
    ...logged,
    log: logged.log.replace(/(?<= )PASS(?=ED$|:)/gm, "FAIL"),
  }));
  const verdicts = await agreedVerdicts([...passing, ...failing, ...everyParser]);
  expect(verdicts.slice(0, 6)).toEqual([true, true, true, false, false, false]);
});

it("agrees with swebench on generated logs", async () => {
  const cases = PARSER_NAMES.flatMap((parser) =>
    fc.sample(caseFor(parser), { seed: 6, numRuns: 100 }),
  );
  const resolved = (await agreedVerdicts(cases)).filter(Boolean).length;
  expect(resolved).toBeGreaterThan(100);
  expect(cases.length - resolved).toBeGreaterThan(100);
});
