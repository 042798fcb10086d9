import { expect, vi } from "vitest";
import { answerTasks, bash, call, follow, SOLVE, taskOf } from "./project.js";

/** An executor that solves a task only when its prompt says to, in three turns. */
export const obedient = (request) =>
  follow(request, [
    bash("cat README"),
    request.messages[0].content.includes("Write 42") ? SOLVE : bash("true"),
  ]);

/** An optimizer whose second candidate finds the rule, and whose others add noise. */
export const inventive = (request) => {
  const [, round, number] = /Round (\d+), candidate (\d+)/.exec(taskOf(request));
  const target = /Failing training tasks: (task-\d+)/.exec(taskOf(request))?.[1];
  const content = `${number === "2" ? "Write 42." : "Be careful."} Edit ${round}.${number}\n`;
  return follow(request, [
    call("write_file", { path: "notes.md", content }),
    ...(target ? [call("verify", { tasks: [target] })] : []),
    call("propose", { summary: content }),
  ]);
};

/** A configuration of 15 tasks: 6 to train on, 3 to validate and 6 to test. */
export async function evolvingConfig(project, handlers = {}) {
  const executor = await project.model(handlers.executor ?? obedient, handlers.options);
  const optimizer = await project.model(handlers.optimizer ?? inventive);
  const config = {
    tasks: project.writeTasks("tasks", answerTasks(15)),
    executor: executor.settings,
    optimizer: optimizer.settings,
    sandbox: project.sandbox,
    protocol: "paper",
    selfEvolution: false,
    qa: false,
    rounds: 1,
    candidates: 2,
    testRepeats: 1,
    concurrency: 4,
  };
  return { config, executor, optimizer };
}

export function eventually(check) {
  return vi.waitFor(check, { timeout: 60_000, interval: 50 });
}

export function untilStatus(project, id, expected) {
  return eventually(async () => {
    const status = await project.pawl.status(id);
    expect(status).toMatchObject(expected);
    return status;
  });
}

/** Holds back a model's replies until it is opened. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export function repeatedCalls({ requests }) {
  return requests.length - new Set(requests.map(({ seed }) => seed)).size;
}
