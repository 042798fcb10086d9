import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { InputError } from "../../../src/domain/errors.js";
import { packagePath } from "../../../src/system/paths.js";
import { loadTasks } from "../../../src/tasks/load.js";
import { parseRows } from "../../../src/tasks/rows.js";
import { folderOf, textIn } from "../folders.js";

const created = (path) => `diff --git a/${path} b/${path}\nnew file mode 100644\n`;

/** `row.parquet` holds this row, as pyarrow writes it, with `created_at` as a timestamp. */
const ROW = {
  instance_id: "Acme__calc-1",
  repo: "Acme/calc",
  base_commit: "abcdef0",
  problem_statement: "Café\r\nis wrong.",
  hints_text: "Use a + b.",
  created_at: "2026-03-01 12:00:00",
  patch: "fix\r\n",
  test_patch: created("tests/test_a.py") + created("tests/data.json"),
  FAIL_TO_PASS: ["a"],
  PASS_TO_PASS: [],
  install_config: { test_cmd: "pytest -rA", log_parser: "parse_log_pytest", install: null },
};
const parseOne = (changes) => parseRows(JSON.stringify({ ...ROW, ...changes }), "rows.jsonl")[0];
const scriptOf = (task) => textIn(task.files.tests, "eval.sh");

it("makes a task of a SWE-rebench row", () => {
  const task = parseOne();
  expect(task).toMatchObject({
    family: "Acme/calc",
    repository: "Acme/calc",
    language: "python",
    createdAt: "2026-03-01T12:00:00.000Z",
    instruction:
      "Resolve the issue below by changing the repository in /testbed.\n\nCafé\nis wrong.",
  });
  expect(textIn(task.files.environment, "Dockerfile")).toMatch(
    /^FROM swerebench\/sweb.eval.x86_64.acme_1776_calc-1:latest\n/,
  );
  expect(textIn(task.files.solution, "fix.patch")).toBe("fix\r\n");
  expect(scriptOf(task)).toContain("\npytest -rA 'tests/test_a.py'\n");
});

it("gives Django's runner modules, and leaves out deleted files", () => {
  const test_patch = `${created("tests/a/b.py")}diff --git a/tests/c.py b/tests/c.py\ndeleted file mode 100644\n`;
  const task = parseOne({ repo: "django/django", version: 3.1, install_config: null, test_patch });
  expect(scriptOf(task)).toMatch(/locale-gen[\s\S]*--parallel 1 'a\.b'\n/);
});

it.each([
  ["lists as JSON strings", { FAIL_TO_PASS: '["a"]', PASS_TO_PASS: "[]" }],
  ["a configuration as a JSON string", { install_config: JSON.stringify(ROW.install_config) }],
  ["lower-case keys", { FAIL_TO_PASS: undefined, fail_to_pass: ["a"] }],
  ["milliseconds", { created_at: Date.UTC(2026, 2, 1, 12) }],
  ["seconds", { created_at: Date.UTC(2026, 2, 1, 12) / 1000 }],
  ["a time zone", { created_at: "2026-03-01T14:00:00+02:00" }],
  ["empty columns", { image_name: "", docker_image: null, language: null, interface: "" }],
  ["gold_patch", { patch: undefined, gold_patch: ROW.patch }],
  ["extra_info", { instance_id: undefined, repo: undefined, extra_info: ROW }],
])("reads the same task with %s", (_, changes) => expect(parseOne(changes)).toEqual(parseOne()));

it("reads the same task from Parquet, and from one indented row with CRLF and a mark", async () => {
  const saved = `\uFEFF${JSON.stringify(ROW, null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`;
  const parquet = readFileSync(packagePath("test/tasks/swe/row.parquet"));
  const root = folderOf({
    "A.JSON": saved,
    "B.Parquet": parquet,
    "c.parquet": parquet.subarray(0, 99),
  });
  expect((await loadTasks(join(root, "A.JSON"))).tasks).toEqual([parseOne()]);
  expect((await loadTasks(join(root, "B.Parquet"))).tasks).toEqual([parseOne()]);
  await expect(loadTasks(join(root, "c.parquet"))).rejects.toThrow(/c\.parquet: .* whole Parquet/);
});

it.each([
  [
    "the log parser parse_log_new",
    { install_config: { test_cmd: "x", log_parser: "parse_log_new" } },
  ],
  ["eval_type fail_only", { eval_type: "fail_only" }],
  ["image_assets", { image_assets: '{"test_patch": [{"path": "a.png"}]}' }],
  ["verifier_dir", { verifier_dir: "/somewhere" }],
  ["V2.1", { install_config: null, test_cmd: "x" }],
  ["no test command for Acme/calc", { install_config: null, version: "1" }],
  ["install_config.test_cmd", { install_config: {} }],
  ["FAIL_TO_PASS is empty", { FAIL_TO_PASS: [] }],
  ["End Test Output", { eval_script: "pytest", log_parser: "parse_log_pytest" }],
])("rejects a row by naming %s", (cause, changes) => {
  expect(parseOne(changes)).toEqual({
    id: ROW.instance_id,
    reason: expect.stringContaining(cause),
  });
});

it.each([
  ["base_commit: expected a commit's hash", { base_commit: 'a"]\nRUN true' }],
  ["image_name: expected the name of an image", { image_name: "a\nRUN true" }],
  ["repo: expected owner/name", { repo: "a/.." }],
  ["FAIL_TO_PASS: expected a JSON list", { FAIL_TO_PASS: "['a']" }],
  ["test_patch: missing", { test_patch: undefined }],
  ["created_at: expected a date", { created_at: "01/02/2026" }],
  ["created_at: expected a date", { created_at: "2026-02-30" }],
])("stops at a malformed row: %s", (cause, changes) => {
  expect(() => parseOne(changes)).toThrow(`rows.jsonl, line 1: ${cause}`);
});

it("passes a test file's name to the runner as text", () => {
  const name = fc.stringMatching(/^[a-z $`'();*&|<>é-]{1,12}$/).map((text) => `t/${text}.py`);
  const install_config = { test_cmd: "printf %s" };
  fc.assert(
    fc.property(name, (path) => {
      const script = scriptOf(parseOne({ test_patch: created(path), install_config }));
      const [command] = script.match(/^printf .*/m);
      expect(execFileSync("bash", ["-c", command], { encoding: "utf8" })).toBe(path);
    }),
    { seed: 6, numRuns: 15 },
  );
});

it("answers any value in any column with a task, a rejection or an input error", () => {
  const column = fc.constantFrom(...Object.keys(ROW), "image_assets", "eval_script", "language");
  fc.assert(
    fc.property(column, fc.jsonValue(), (key, value) => {
      try {
        expect(parseOne({ [key]: value })).toHaveProperty("id");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 6, numRuns: 300 },
  );
});
