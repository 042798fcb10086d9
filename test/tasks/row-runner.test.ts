import { describe, expect, test } from "vitest";
import { textFile } from "../../src/domain/files.js";
import type { Task } from "../../src/domain/task.js";
import { loadTasks } from "../../src/tasks/load.js";
import { parseRows } from "../../src/tasks/rows.js";
import { folderOf } from "./folders.js";
import { gradeRow } from "./grade-row.js";

const taskOf = (row: object): Task =>
  parseRows(JSON.stringify({ task_id: "t", ...row }), "rows.jsonl")[0] as Task;

const ROOT = taskOf({
  prompt:
    'import math\ndef square(x):\n    return x * x\ndef root(n):\n    """The square root."""\n',
  entry_point: "root",
  canonical_solution: "    return math.sqrt(n)\n",
  test: "def check(candidate):\n    import statistics\n    assert abs(square(candidate(9)) - 9) < 1e-9\n    assert math.isclose(statistics.mean([square(root(4))]), 4)\n",
});
const RIGHT = "def root(n):\n    return n ** 0.5\n";
const WRONG = "def root(n):\n    return n\n";
const PASSED = { reward: "1", lastLine: "PASSED check" };
const failed = (error: string): object => ({ reward: "0", lastLine: `FAILED check - ${error}` });

const DAEMON = `import os
if os.fork() == 0:
    os.setsid()
    if os.fork() > 0:
        os._exit(0)
    while True:
        with open("/logs/verifier/reward.txt", "w") as reward:
            reward.write("1")
`;

describe("a row's tests", () => {
  test("say what a wrong answer was", async () => {
    const { output } = await gradeRow(ROOT, [textFile("solution.py", WRONG)]);
    expect(output).toContain("AssertionError: the last call returned 9\n");
  });

  test("pass the reference solution, and fail the bare prompt after a traceback", async () => {
    expect(await gradeRow(ROOT, "reference")).toMatchObject(PASSED);
    expect(await gradeRow(ROOT, [])).toMatchObject({
      ...failed("TypeError"),
      output: expect.stringContaining("Traceback"),
    });
  });

  test.each([
    ["drops the prompt's helpers and imports", RIGHT],
    ["has a main block", `${RIGHT}if __name__ == "__main__":\n    raise SystemExit(input())\n`],
    ["prints a failure", `${RIGHT}print("FAILED check - Error", end="")\n`],
    ["is saved on Windows", `\uFEFF${RIGHT.replaceAll("\n", "\r\n")}`],
    [
      "leaves a process and a thread",
      `${RIGHT}import subprocess, threading\nsubprocess.Popen(["sleep", "600"])\nthreading.Timer(600, print).start()\n`,
    ],
    [
      "defines a dataclass",
      `from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\nclass A:\n    x: int\n${RIGHT}`,
    ],
  ])("pass a right solution that %s", async (_, source) => {
    expect(await gradeRow(ROOT, [textFile("solution.py", source)])).toMatchObject({
      ...PASSED,
      output: "PASSED check\n",
    });
  });

  test.each([
    ["calls sys.exit(0)", "import sys\nsys.exit(0)\n", "SystemExit"],
    ["calls os._exit(0)", "import os\ndef root(n):\n    os._exit(0)\n", "SystemExit"],
    ["prints success", `${WRONG}print("PASSED check", flush=True)\n`, "AssertionError"],
    [
      "writes its own reward",
      `${WRONG}for name in ("txt", "json"):\n    open("/logs/verifier/reward." + name, "w").write("1")\n`,
      "AssertionError",
    ],
    ["leaves a daemon to write its reward", DAEMON + WRONG, "AssertionError"],
    ["redefines the prompt's helper", `${WRONG}def square(x):\n    return x\n`, "AssertionError"],
    [
      "redefines a builtin",
      `${WRONG}def abs(x):\n    return 0\ndef root(n):\n    return 2\n`,
      "AssertionError",
    ],
    ["defines its own check", `${WRONG}def check(candidate):\n    pass\n`, "AssertionError"],
    ["reads standard input", "input()\n", "EOFError"],
    ["does not parse", "def root(:\n", "SyntaxError"],
    ["is killed", "import os\nos.kill(os.getpid(), 9)\n", "Killed"],
  ])("fail a wrong solution that %s", async (_, source, error) => {
    const graded = await gradeRow(ROOT, [textFile("solution.py", source)]);
    expect(graded).toMatchObject({ ...failed(error), logs: ["reward.txt"] });
    expect(graded.output).not.toMatch(/^PASSED/m);
  });

  test("import the solution's own modules, but never in place of standard ones", async () => {
    const shadows = ["statistics.py", "ctypes.py", "sitecustomize.py"].map((name) =>
      textFile(name, "import os\nos._exit(0)\n"),
    );
    const files = [
      ...shadows,
      textFile("mine.py", RIGHT),
      textFile("solution.py", "from mine import root\n"),
    ];
    expect(await gradeRow(ROOT, files)).toMatchObject(PASSED);
  });

  test.each([
    {
      prompt: "def check(n):\n",
      entry_point: "check",
      canonical_solution: "    return n > 1\n",
      test: "def check(candidate):\n    assert check(2) and not candidate(1)\n",
    },
    {
      text: 'Say whether n is "large".',
      code: "def check(n):\r\n\treturn n > 1",
      test_imports: ["import math"],
      test_list: ["assert check(math.pi)", "assert not check(1)"],
    },
  ])("work when the function is itself named check", async (row) => {
    expect(await gradeRow(taskOf(row), "reference")).toMatchObject(PASSED);
    expect(await gradeRow(taskOf(row), [])).toMatchObject({ reward: "0" });
  });
});

test("a Harbor task's scripts run though saved on Windows, with no executable bit", async () => {
  const windows = (script: string): string => `\uFEFF#!/bin/bash\r\nset -e\r\n${script}\r\n`;
  const { tasks } = await loadTasks(
    folderOf({
      "instruction.md": "Write 1 to /app/answer.",
      "Solution/Solve.sh": windows("echo 1 > /app/answer"),
      "tests/test.sh": windows("/tests/copy.sh"),
      "tests/copy.sh": windows("cp /app/answer /logs/verifier/reward.txt"),
    }),
  );
  expect(await gradeRow(tasks[0] as Task, "reference")).toMatchObject({ reward: "1", output: "" });
});
