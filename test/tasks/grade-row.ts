import type { FileTree } from "../../src/domain/files.js";
import type { Task } from "../../src/domain/task.js";
import { testProvider } from "../support/sandboxes.js";
import { textIn } from "./folders.js";

export type Graded = {
  reward: string | undefined;
  lastLine: string | undefined;
  output: string;
  logs: string[];
};

/** Runs a task's own `test.sh` in a sandbox, after its reference solution or on the given files. */
export async function gradeRow(task: Task, work: FileTree | "reference"): Promise<Graded> {
  const provider = await testProvider("bubblewrap");
  const uploads = {
    "/tests": task.files.tests,
    "/solution": task.files.solution,
    "/logs/verifier": [],
  };
  const sandbox = await provider.open(task, { variables: {}, network: false, uploads });
  try {
    if (work === "reference") await sandbox.run("bash /solution/solve.sh", 60);
    else await sandbox.upload("/app", work);
    const { output } = await sandbox.run("bash /tests/test.sh", 60);
    const logs = await sandbox.download("/logs/verifier");
    return {
      reward: textIn(logs, "reward.txt")?.trim(),
      lastLine: output.trimEnd().split("\n").at(-1),
      output,
      logs: logs.map(({ path }) => path),
    };
  } finally {
    await sandbox.close();
    provider.dispose();
  }
}
