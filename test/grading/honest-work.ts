import { afterAll, expect } from "vitest";
import { textFile } from "../../src/domain/files.js";
import { changesToCarry } from "../../src/grading/carry.js";
import { gradeChanges } from "../../src/grading/grade.js";
import { TaskBench } from "../../src/grading/task-bench.js";
import { packTree, unpackTree } from "../../src/sandbox/archive.js";
import { admit } from "../../src/tasks/admission.js";
import { makeTask, testProvider } from "../support/sandboxes.js";

const provider = await testProvider("bubblewrap");
afterAll(() => provider.dispose());

/** Admits a task whose reward is the status of `check`. `attempt` grades what a command leaves. */
export async function admitted(environment, check, solve) {
  const files = {
    environment: Object.entries(environment).map(([path, text]) => textFile(path, text)),
    tests: [textFile("test.sh", `(${check}); echo $(($? == 0)) > /logs/verifier/reward.txt`)],
    solution: [textFile("solve.sh", solve)],
  };
  const options = { provider, settings: provider.settings, allowedVariables: {} };
  const bench = new TaskBench(makeTask({ files }), options);
  const admission = await admit(bench, true);
  expect(admission).toMatchObject({ rubric: { mode: "fresh" } });
  const { rubric } = admission;
  const attempt = async (command) => {
    const changes = await bench.inWorkspace({ gradedInPlace: false }, async (workspace) => {
      expect(await workspace.sandbox.run(command, 60)).toMatchObject({ exitCode: 0 });
      return changesToCarry(bench, rubric, (room) => workspace.changesFrom(rubric.manifest, room));
    });
    const stored = await packTree(changes.written);
    const written = await unpackTree(stored);
    const grade = await gradeChanges(bench, rubric, { ...changes, written });
    return { ...grade, storedBytes: stored.length };
  };
  return { bench, rubric, attempt };
}

export const FIX = "sed -i 's/return n/return 2 * n/' calc.py";
export const UNITTEST = "python3 -m unittest discover -v";
export const CALC = {
  "calc.py": "def double(n):\n    return n\n",
  "test_calc.py": `import unittest
from calc import double
class Doubling(unittest.TestCase):
    def test_one(self): self.assertEqual(double(1), 2)
    def test_two(self):
        "Two becomes four"
        self.assertEqual(double(2), 4)
    def test_zero(self): self.assertEqual(double(0), 0)
`,
};
