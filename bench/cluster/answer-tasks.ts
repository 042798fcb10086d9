import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export const CHECK_ANSWER = `if [ "$(cat /app/answer 2>/dev/null)" = 42 ]; then reward=1; else reward=0; fi
echo $reward > /logs/verifier/reward.txt
`;

export const SOLUTION = "echo 42 > /app/answer";

/** Tasks that cost next to nothing themselves, so that what is measured is Pawl. */
export async function writeAnswerTasks(folder: string, count: number): Promise<string> {
  for (let number = 1; number <= count; number++) {
    const files = {
      "instruction.md": `Solve task-${number}.`,
      "task.toml": "",
      "environment/README": "Write the answer.\n",
      "tests/test.sh": CHECK_ANSWER,
      "solution/solve.sh": `${SOLUTION}\n`,
    };
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, `task-${number}`, name);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, content);
    }
  }
  return folder;
}
