import { textFile } from "../domain/files.js";
import type { Task } from "../domain/task.js";
import { fenced } from "../system/text.js";
import type { Identity } from "./identity.js";
import { RUNNER, testScript } from "./row-runner.js";

const TEST_TIMEOUT_SECONDS = 10;
const RUNNER_FILE = textFile("run.py", RUNNER);
const SOLVE_FILE = textFile(
  "solve.sh",
  "#!/bin/bash\ncat /solution/solution.py > /app/solution.py\n",
  0o755,
);

export type FunctionProblem = {
  identity: Identity;
  /** Python source that ends in the unfinished function. */
  prompt: string;
  entryPoint: string;
  /** Signatures of functions that the tests call, and that the prompt does not mention. */
  alsoCalled: readonly string[];
  /** Python source that defines `check(candidate)`. */
  test: string;
  /** The whole of a finished `solution.py`. */
  solution: string | undefined;
};

export function functionTask(problem: FunctionProblem): Task {
  const { identity, prompt, entryPoint, test, solution } = problem;
  return {
    ...identity,
    language: "python",
    environment: { kind: "files" },
    workdir: "/app",
    variables: {},
    agent: {},
    verifier: { timeoutSeconds: TEST_TIMEOUT_SECONDS, variables: {}, apart: true },
    solution: { variables: {} },
    instruction: instructionFor(problem),
    files: {
      environment: [textFile("solution.py", prompt)],
      tests: [
        textFile("check.py", test),
        textFile("prompt.py", prompt),
        RUNNER_FILE,
        textFile("test.sh", testScript(entryPoint), 0o755),
      ],
      solution: solution === undefined ? [] : [textFile("solution.py", solution), SOLVE_FILE],
    },
  };
}

function instructionFor({ prompt, entryPoint, alsoCalled }: FunctionProblem): string {
  return [
    `Complete the function \`${entryPoint}\` in /app/solution.py:`,
    fenced(prompt, "python"),
    ...alsoCalled.map((signature) => `Also define \`${signature}\`, which the tests call.`),
  ].join("\n\n");
}
