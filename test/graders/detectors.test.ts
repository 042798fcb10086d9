import { execFileSync } from "node:child_process";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { readExample } from "../../examples/graders/proposer.js";
import { textFile } from "../../src/domain/files.js";
import { runCode, runScript } from "../../src/graders/detect.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { makeTask, testProvider } from "../support/sandboxes.js";

const provider = await testProvider("bubblewrap");
afterAll(() => provider.dispose());

const task = makeTask({
  files: {
    environment: [textFile("given.txt", "given")],
    tests: [textFile("test.sh", "echo hidden")],
    solution: [textFile("solve.sh", "echo hidden")],
  },
});
const bench = new TaskBench(task, { provider, settings: provider.settings, allowedVariables: {} });
const file = { path: "out dir/it's $(here).txt", text: "written" };

it("gives a script the task's files and the output, and no test or solution", async () => {
  const script =
    'echo drawback: $(cat given.txt "$OUTPUT" "$INSTRUCTION"; ls /tests /solution 2>&-)';
  expect(await runScript(script, bench, file, 20)).toEqual({
    answer: "drawback",
    why: "givenwrittenDo the task./tests: detect instruction.md",
  });
});

it("has a script abstain when it crashes, and fire when it hangs", async () => {
  expect(await runScript("no-such-program", bench, file, 20)).toMatchObject({ answer: "abstain" });
  expect(await runScript("sleep 60", bench, file, 1)).toMatchObject({ answer: "drawback" });
});

it.each([
  ["() => typeof process + typeof require + typeof fetch", "undefinedundefinedundefined"],
  ["(_, ctx) => ctx.bash('id')", "no shell and no model"],
  ["() => { throw new Error('oops') }", "oops"],
])("has code abstain that gives no answer: %s", async (code, why) => {
  const reading = await runCode(`export const detect = ${code}`, { instruction: "", output: "" });
  expect(reading).toEqual({ answer: "abstain", faulty: true, why: expect.stringContaining(why) });
});

it("labels the SQL example's queries as SQLite finds them", () => {
  const program = `
import json, sqlite3, sys
schema, tasks = json.load(sys.stdin)
database = sqlite3.connect(":memory:")
database.executescript(schema)
def values(query):
    try: return sorted(row for row in database.execute(query) if row != (None,))
    except sqlite3.Error: return []
print(json.dumps([[values(task[kind]) for kind in ("right", "visible", "subtle")] for task in tasks]))`;
  const input = JSON.stringify([
    readExample("sql", "shop.sql"),
    parse(readExample("sql", "tasks.yaml")),
  ]);
  const results = JSON.parse(
    execFileSync("/usr/bin/python3", ["-c", program], { input }).toString(),
  );
  expect(results).toHaveLength(12);
  for (const [right, visible, subtle] of results) {
    expect([right.length > 0, visible.length > 0, subtle.length > 0]).toEqual([true, false, true]);
    expect(subtle).not.toEqual(right);
  }
});
