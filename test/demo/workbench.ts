import type { DemoTask } from "../../examples/demo/catalog.js";
import { taskFiles } from "../../examples/demo/task-files.js";
import { textFile } from "../../src/domain/files.js";
import { makeTask, testProvider } from "../support/sandboxes.js";

const COMMAND_SECONDS = 60;

export type Workbench = {
  /** Makes the working directory a fresh copy of the task's environment. */
  begin(task: DemoTask): Promise<void>;
  /** A command's result, as the executor's bash tool gives it. */
  bash(command: string): Promise<string>;
  grade(task: DemoTask): Promise<{ reward: string | undefined; log: string }>;
  close(): Promise<void>;
};

/** One sandbox for many tasks, since opening one for each would take most of the time. */
export async function openWorkbench(tasks: readonly DemoTask[]): Promise<Workbench> {
  const provider = await testProvider("bubblewrap");
  const files = tasks.flatMap((task) =>
    Object.entries(taskFiles(task)).map(([path, text]) => textFile(`${task.id}/${path}`, text)),
  );
  const sandbox = await provider.open(makeTask(), {
    variables: {},
    network: false,
    uploads: { "/tests": files, "/logs/verifier": [] },
  });
  const bash = async (command: string): Promise<string> => {
    const { output, exitCode } = await sandbox.run(command, COMMAND_SECONDS);
    return exitCode === 0 ? output : `${output}[exit code ${exitCode}]`;
  };
  return {
    bash,
    async begin({ id }) {
      await bash(`rm -rf /app/* /logs/verifier/* && cp -R /tests/${id}/environment/. /app`);
    },
    async grade({ id }) {
      const log = await bash(`bash /tests/${id}/tests/test.sh; cat /logs/verifier/reward.txt`);
      return { reward: log.trim().split("\n").at(-1), log };
    },
    async close() {
      await sandbox.close();
      provider.dispose();
    },
  };
}
