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

it("a stop of the service during a model call and a command fails nothing and repeats nothing", async () => {
  const [asked, awake] = [latch(), latch()];
  const model = await project.model(async (request) => {
    if (taskOf(request) === "Run.") {
      await asked.opened;
      return follow(request, [bash(`${NAP} && echo 42 > /app/answer`)]);
    }
    asked.open();
    await awake.opened;
    return follow(request, [SOLVE]);
  });
  const tasks = project.writeTasks("tasks", { ask: answerTask("Ask."), run: answerTask("Run.") });
  const { pids, temporal } = await pawl.up();
  const run = await pawl.eval({
    tasks,
    sandbox: { ...project.sandbox, commandTimeoutSeconds: LIMIT_SECONDS },
    executor: {
      ...model.settings,
      timeoutSeconds: LIMIT_SECONDS,
      requestTimeoutSeconds: LIMIT_SECONDS,
    },
  });
  const attempts = async () =>
    (
      await mapExecutions(temporal, async ({ workflowId }, client) => {
        const { raw } = await client.workflow.getHandle(workflowId).describe();
        return raw.pendingActivities.filter((step) => step.activityType.name === "runEpisode");
      })
    ).flat();

  await eventually(() => expect(String(execFileSync("ps", ["-eo", "args"]))).toContain(NAP));
  process.kill(pids.worker, "SIGSTOP");
  try {
    await eventually(async () =>
      expect((await attempts()).map(({ attempt }) => attempt > 1)).toEqual([true, true]),
    );
  } finally {
    process.kill(pids.worker, "SIGCONT");
  }
  // The reply is held back until the other episode has ended, and this one's next attempt has begun.
  await eventually(async () =>
    expect(
      (await attempts()).map(({ lastHeartbeatTime, state }) => lastHeartbeatTime && state),
    ).toEqual([2]),
  );
  awake.open();

  expect((await run.wait()).result.score).toBe(1);
  expect([model.requests.length, repeatedCalls(model)]).toEqual([4, 0]);
});
