import { expect } from "vitest";
import { eventually, latch, untilStatus } from "../support/evolving.js";
import { forgetful } from "../support/forgetful.js";
import { answerTasks, turnOf } from "../support/project.js";

/** Pauses an episode after its steps, and kills the worker at the call after that. */
export async function pauseAndKill(project, kinds): Promise<void> {
  const { pawl } = project;
  const script = forgetful(kinds);
  const [paused, killed] = [latch(), latch()];
  const holds = { [kinds.length - 1]: paused, [kinds.length]: killed };
  const model = await project.model(async (request) => {
    await holds[turnOf(request)]?.opened;
    return script(request);
  });
  const untilTurn = (turn) => eventually(() => expect(model.requests).toHaveLength(turn + 1));
  const tasks = project.writeTasks("one", answerTasks(1));
  const run = await pawl.eval({ tasks, executor: model.settings, sandbox: project.sandbox });

  await untilTurn(kinds.length - 1);
  await pawl.pause(run.id);
  paused.open();
  await untilStatus(project, run.id, { spent: { modelCalls: kinds.length + 1 } });
  await pawl.down();
  await pawl.resume(run.id);

  await untilTurn(kinds.length);
  process.kill((await pawl.up()).pids.worker, "SIGKILL");
  killed.open();
  const { episodes } = (await run.wait()).result;
  expect(episodes).toMatchObject([{ outcome: "pass", restarts: 0 }]);
  expect(model.requests).toHaveLength(kinds.length + 3);
}
