import { execFileSync } from "node:child_process";
import { afterAll, expect, it } from "vitest";
import { mapExecutions } from "../../bench/cluster/histories.js";
import { eventually, latch, repeatedCalls } from "../support/evolving.js";
import { answerTask, bash, createProject, follow, SOLVE, taskOf } from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

/** Less than the stop, which lasts until Temporal has missed six seconds of heartbeats. */
const LIMIT_SECONDS = 5;
const NAP = `sleep 1.${process.pid}`;
const STARTED = 2;

it("a stop of the service during model calls and a command fails nothing and repeats nothing", async () => {
  const [asked, stopped, retried] = [latch(), latch(), latch()];
  const model = await project.model(async (request) => {
    if (taskOf(request) === "Run.") {
      await asked.opened;
      return follow(request, [bash(`${NAP} && echo 42 > /app/answer`)]);
    }
    if (taskOf(request) === "Ask.") asked.open();
    await (taskOf(request) === "Ask." ? stopped : retried).opened;
    return follow(request, [SOLVE]);
  });
  const patient = await pawl.eval({
    tasks: project.writeTasks("patient", { wait: answerTask("Wait.") }),
    sandbox: project.sandbox,
    executor: model.settings,
  });
  const { pids, temporal } = await pawl.up();
  await eventually(() => expect(model.requests).toHaveLength(1));
  const hurried = await pawl.eval({
    tasks: project.writeTasks("hurried", { ask: answerTask("Ask."), run: answerTask("Run.") }),
    sandbox: { ...project.sandbox, commandTimeoutSeconds: LIMIT_SECONDS },
    executor: {
      ...model.settings,
      timeoutSeconds: LIMIT_SECONDS,
      requestTimeoutSeconds: LIMIT_SECONDS,
    },
  });
  const episodes = async () =>
    (
      await mapExecutions(temporal, async ({ workflowId }, client) => {
        const { raw } = await client.workflow.getHandle(workflowId).describe();
        return raw.pendingActivities.filter((step) => step.activityType.name === "runEpisode");
      })
    ).flat();

  await eventually(() => expect(String(execFileSync("ps", ["-eo", "args"]))).toContain(NAP));
  process.kill(pids.worker, "SIGSTOP");
  stopped.open();
  try {
    await eventually(async () =>
      expect((await episodes()).filter(({ attempt }) => attempt > 1)).toHaveLength(3),
    );
  } finally {
    process.kill(pids.worker, "SIGCONT");
  }
  expect((await hurried.wait()).result.score).toBe(1);

  // One reply is held back until Temporal has begun its episode's next attempt.
  await eventually(async () => expect(await episodes()).toMatchObject([{ state: STARTED }]));
  retried.open();
  expect((await patient.wait()).result.score).toBe(1);
  expect([model.requests.length, repeatedCalls(model)]).toEqual([6, 0]);
});
