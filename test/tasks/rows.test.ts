import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { MAX_TASKS, type Task } from "../../src/domain/task.js";
import { MAX_ROWS_BYTES } from "../../src/domain/task-limits.js";
import { type LoadedTasks, loadTasks } from "../../src/tasks/load.js";
import { parseRows } from "../../src/tasks/rows.js";
import { folderOf, textIn } from "./folders.js";

const ROW = {
  task_id: "Café/1",
  prompt: 'def double(n):\n    """Twice n."""\n',
  entry_point: "double",
  canonical_solution: "    return 2 * n\n",
  test: "def check(candidate):\n    assert candidate(2) == 4\n",
};
const ROWS = [ROW, { ...ROW, task_id: "Café/2" }];

const lines = (rows: unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const parseOne = (row: unknown): Task => parseRows(lines([row]), "rows.jsonl")[0] as Task;

function load(name: string, content: string | Buffer): Promise<LoadedTasks> {
  return loadTasks(join(folderOf({ [name]: content }), name));
}

function edited(key: (name: string) => string, value: (text: string) => string): string {
  return lines(
    ROWS.map((row) =>
      Object.fromEntries(Object.entries(row).map(([name, text]) => [key(name), value(text)])),
    ),
  );
}

describe("a HumanEval row", () => {
  test("becomes a task whose prompt is in /app/solution.py", () => {
    const task = parseOne(ROW);
    expect(task).toMatchObject({
      id: "Café/1",
      family: "Café/1",
      environment: { kind: "files" },
      verifier: { timeoutSeconds: 10 },
      instruction: `Complete the function \`double\` in /app/solution.py:\n\n\`\`\`python\n${ROW.prompt}\`\`\``,
    });
    expect(task.files.environment.map(({ path }) => path)).toEqual(["solution.py"]);
    expect(textIn(task.files.environment, "solution.py")).toBe(ROW.prompt);
    expect(textIn(task.files.solution, "solution.py")).toBe(ROW.prompt + ROW.canonical_solution);
  });

  test("may name a family and lack a solution", () => {
    const task = parseOne({ ...ROW, family: "", repo: "org/repo", canonical_solution: null });
    expect(task).toMatchObject({ family: "org/repo", files: { solution: [] } });
  });

  test("keeps a prompt's own fence inside a longer one", () => {
    expect(parseOne({ ...ROW, prompt: "# ```\ndef double(n):\n" }).instruction).toContain(
      "````python",
    );
  });

  test.each(["  ", "\t"])(
    "gets a reference that parses when its body is indented by %j",
    (indent) => {
      const task = parseOne({ ...ROW, canonical_solution: `${indent}return 2 * n\n` });
      expect(textIn(task.files.solution, "solution.py")).toBe(
        `def double(n):\n${indent}"""Twice n."""\n${indent}return 2 * n\n`,
      );
    },
  );

  test("names a function that only its tests and its solution know of", () => {
    const task = parseOne({
      ...ROW,
      canonical_solution:
        "    return 2 * n\ndef check(n): pass\ndef area(r):\n    return double(r)\n",
      test: "def check(candidate):\n    assert math.isclose(area(1), 2)\n",
    });
    expect(task.instruction).toMatch(/```\n\nAlso define `area\(r\)`, which the tests call\.$/);
    expect(textIn(task.files.tests, "check.py")).toMatch(/^import math\n/);
  });

  test("is rejected if its test defines no check", () => {
    expect(parseOne({ ...ROW, test: "assert True" })).toEqual({
      id: "Café/1",
      reason: "its test defines no check(candidate)",
    });
  });
});

test("an original MBPP row gets the signature of the function that its tests call", () => {
  const task = parseOne({
    task_id: 11,
    text: "Drop the first item.",
    code: "def size(xs): return len(xs)\r\ndef rest(xs, at=(1)) : return xs[at:]\r\ndef spare(): pass",
    test_setup_code: "items = [1, 2]",
    test_list: ["assert rest(items) == [2]"],
  });
  expect(task.id).toBe("11");
  expect(textIn(task.files.environment, "solution.py")).toBe(
    'def rest(xs, at=(1)):\n    """\n    Drop the first item.\n    """\n',
  );
  expect(textIn(task.files.tests, "check.py")).toBe(
    "items = [1, 2]\ndef check(candidate):\n    assert rest(items) == [2]\n",
  );
});

test.each<[string, string | Buffer]>([
  ["array.json", JSON.stringify(ROWS, null, 2)],
  ["lines.json", lines(ROWS)],
  ["packed.jsonl.gz", gzipSync(lines(ROWS))],
  ["WINDOWS.JSONL", `\uFEFF\r\n${lines(ROWS).replaceAll("\n", "\r\n\r\n")}`],
  ["reversed.jsonl", lines(ROWS.toReversed())],
  ["keys.jsonl", edited((name) => name.toUpperCase().replace("_", " "), String)],
  ["values.jsonl", edited(String, (text) => text.normalize("NFD").replaceAll("\n", "\r\n"))],
])("%s gives the same tasks as a clean file", async (name, content) => {
  expect(await load(name, content)).toEqual(await load("clean.jsonl", lines(ROWS)));
});

test.each<[string, string | Buffer, RegExp]>([
  ["cut.jsonl", `${lines([ROW])}\n{"task_id":`, /cut\.jsonl, line 3: this is not JSON/],
  [
    "field.json",
    JSON.stringify([ROW, { ...ROW, test: undefined }]),
    /field\.json, row 2: test: missing/,
  ],
  [
    "name.jsonl",
    lines([{ ...ROW, entry_point: "f; true" }]),
    /line 1: entry_point: expected the name/,
  ],
  ["twice.jsonl", lines([ROW, ROW]), /line 2: the id "Café\/1" is already used on line 1/],
  ["empty.jsonl", "\n", /empty\.jsonl: there are no tasks/],
  ["many.jsonl", "{}\n".repeat(MAX_TASKS + 1), /the limit is 20000/],
  ["latin.jsonl", Buffer.from(lines([ROW]), "latin1"), /latin\.jsonl: this is not UTF-8/],
  ["cut.jsonl.gz", gzipSync(lines([ROW])).subarray(0, 30), /not a whole gzip file/],
  ["rows.csv", "a,b", /rows\.csv: expected a folder of tasks, or rows/],
])("%s is refused with the place and the cause", async (name, content, message) => {
  const loading = load(name, content);
  await expect(loading).rejects.toThrow(InputError);
  await expect(loading).rejects.toThrow(message);
});

test("rows over the size limit are refused, compressed or not", async () => {
  const path = join(folderOf({ "big.jsonl": "" }), "big.jsonl");
  truncateSync(path, MAX_ROWS_BYTES + 1);
  await expect(loadTasks(path)).rejects.toThrow(/limit of 256 MB/);
  const members = Array(17).fill(gzipSync(Buffer.alloc(MAX_ROWS_BYTES / 16)));
  await expect(load("big.jsonl.gz", Buffer.concat(members))).rejects.toThrow(/limit of 256 MB/);
});

describe("properties", () => {
  const seeded = { seed: 1, numRuns: 300 };

  test("any prompt reaches the task unchanged, from lines or from an array", () => {
    const prompts = fc.string({ unit: "grapheme" }).map((text) => `# ${text}\ndef double(n):\n`);
    fc.assert(
      fc.property(fc.array(prompts, { minLength: 1 }), (texts) => {
        const rows = texts.map((prompt, task_id) => ({ ...ROW, task_id, prompt }));
        const tasks = parseRows(lines(rows), "rows.jsonl") as Task[];
        expect(tasks.map(({ files }) => textIn(files.environment, "solution.py"))).toEqual(texts);
        expect(parseRows(JSON.stringify(rows), "rows.json")).toStrictEqual(tasks);
      }),
      { ...seeded, numRuns: 30 },
    );
  });

  test("any damaged row gives a task, a rejection or an error that names its line", () => {
    const field = fc.constantFrom(...Object.keys(ROW), "family", "test_list", "code", "__proto__");
    const damaged = fc
      .dictionary(field, fc.jsonValue(), { maxKeys: 3 })
      .map((damage) => ({ ...ROW, ...damage }));
    fc.assert(
      fc.property(fc.oneof(damaged, fc.jsonValue()), (row) => {
        try {
          parseRows(lines([{ ...ROW, task_id: "first" }, row]), "rows.jsonl");
        } catch (error) {
          expect(error).toBeInstanceOf(InputError);
          expect((error as Error).message).toMatch(/^rows\.jsonl, line 2: /);
        }
      }),
      seeded,
    );
  });
});
