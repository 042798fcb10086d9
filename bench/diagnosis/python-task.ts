import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export type Files = Record<string, string>;

export type PythonTask = {
  instruction: string;
  repository: Files;
  /** Made by `testModule`. */
  hiddenTests: string;
  solution: readonly string[];
};

const VERIFIER = `#!/bin/bash
cd /app
if PYTHONPATH=/app python3 /tests/test_hidden.py -v 2>&1; then reward=1; else reward=0; fi
echo $reward > /logs/verifier/reward.txt
`;

/** A unittest module with one test for each name, made of the given statements. */
export function testModule(tests: Record<string, readonly string[]>): string {
  const methods = Object.entries(tests).map(([name, statements]) =>
    [`    def test_${name}(self):`, ...statements].join("\n        "),
  );
  return `import time
import unittest


class Tests(unittest.TestCase):
${methods.join("\n\n")}


if __name__ == "__main__":
    unittest.main()
`;
}

/** Writes a Harbor task. Given a base image, the repository is baked into an image on top of it. */
export async function writeTask(folder: string, task: PythonTask, image?: string): Promise<void> {
  const repository = image ? "environment/repository" : "environment";
  const files: Files = {
    "instruction.md": task.instruction,
    "task.toml": "",
    "solution/solve.sh": ["#!/bin/bash", "set -e", "cd /app", ...task.solution, ""].join("\n"),
    "tests/test.sh": VERIFIER,
    "tests/test_hidden.py": task.hiddenTests,
  };
  if (image)
    files["environment/Dockerfile"] = `FROM ${image}\nCOPY repository /app\nWORKDIR /app\n`;
  for (const [path, content] of Object.entries(task.repository))
    files[join(repository, path)] = content;
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}
