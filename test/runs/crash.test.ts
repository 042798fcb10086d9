import { afterAll, expect, it } from "vitest";
import {
  eventually,
  evolvingConfig,
  inventive,
  latch,
  obedient,
  repeatedCalls,
} from "../support/evolving.js";
import { createProject } from "../support/project.js";

const project = createProject();
const { pawl } = project;
afterAll(() => project.dispose());

it("survives kill -9 of each process with the result of an undisturbed run", async () => {
  const calm = await evolvingConfig(project);
  const expected = await (await pawl.run(calm.config)).wait();

  // Each kill comes while a model holds a reply back, so that a call is surely in flight.
  const kills = [
    { role: "executor", atCall: 12, victims: ["worker"] },
    { role: "optimizer", atCall: 5, victims: ["temporal", "worker"] },
    { role: "executor", atCall: 60, victims: ["temporal"] },
    { role: "executor", atCall: 125, victims: ["supervisor", "temporal", "worker"] },
  ].map((kill) => ({ ...kill, reached: latch(), done: latch() }));
  const calls = { executor: 0, optimizer: 0 };
  const holding = (role, handler) => async (request) => {
    calls[role] += 1;
    const kill = kills.find((entry) => entry.role === role && entry.atCall === calls[role]);
    kill?.reached.open();
    await kill?.done.opened;
    return handler(request);
  };
  const { config, executor, optimizer } = await evolvingConfig(project, {
    executor: holding("executor", obedient),
    optimizer: holding("optimizer", inventive),
  });
  const run = await pawl.run(config);
  let { pids } = await pawl.up();
  for (const { reached, victims, done } of kills) {
    await reached.opened;
    for (const victim of victims) process.kill(pids[victim], "SIGKILL");
    done.open();
    if (victims.includes("supervisor")) {
      await eventually(async () =>
        expect((await pawl.status(run.id)).waitingFor?.reason).toContain("pawl up"),
      );
    }
    ({ pids } = await pawl.up());
  }
  const status = await run.wait();

  expect(status.history).toEqual(expected.history);
  expect({ ...status.result, earlierTestUses: 0 }).toEqual(expected.result);
  expect(status.spent.episodes).toBe(expected.spent.episodes);
  const repeated = repeatedCalls(executor) + repeatedCalls(optimizer);
  expect(repeated).toBeGreaterThanOrEqual(3);
  expect(repeated).toBeLessThanOrEqual(kills.length * config.concurrency);
  expect(executor.requests.length - repeatedCalls(executor)).toBe(calm.executor.requests.length);
});
