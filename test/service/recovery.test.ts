import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findService, stopService } from "../../src/service/control.js";
import { isRunning } from "../../src/service/control-client.js";
import {
  expectGoneSoon,
  newHome,
  patiently,
  pidOf,
  start,
  survivors,
  withClient,
} from "./support.js";

test("a workflow outlives kill -9 of each process, and of all", async () => {
  const home = newHome();
  let service = await start(home);
  const { taskQueue } = service.temporal;
  await withClient(service, ({ workflow }) =>
    workflow.start("any", { workflowId: "w", taskQueue }),
  );

  for (const victims of [
    ["worker"],
    ["temporal"],
    ["supervisor"],
    ["temporal", "worker", "supervisor"],
  ] as const) {
    const before = service;
    for (const victim of victims) process.kill(pidOf(before, victim), "SIGKILL");
    service = await start(home);

    expect(survivors(service)).toHaveLength(3);
    if (victims.at(-1) === "supervisor") {
      expect(survivors(before)).toEqual([]);
    } else {
      expect(service.temporal).toEqual(before.temporal);
      expect(survivors(before)).toHaveLength(2);
    }
    const { status } = await withClient(service, ({ workflow }) =>
      workflow.getHandle("w").describe(),
    );
    expect([status.name, service.temporal.taskQueue]).toEqual(["RUNNING", taskQueue]);
  }
});

test("a frozen worker survives neither its supervisor's death nor a stop", async () => {
  const home = newHome();
  const startFrozen = async () => {
    const service = await start(home, { durations: { graceMs: 200 } });
    process.kill(pidOf(service, "worker"), "SIGWINCH");
    await expect.poll(() => existsSync(join(home, "frozen")), patiently).toBe(true);
    rmSync(join(home, "frozen"));
    return service;
  };

  const killed = await startFrozen();
  process.kill(killed.pids.supervisor, "SIGKILL");
  await expectGoneSoon(killed);
  expect(await findService(home)).toBeUndefined();

  const stopped = await startFrozen();
  await stopService(home);
  expect(survivors(stopped)).toEqual([]);
});

test("a child that hangs is replaced, and one that answers is left alone", async () => {
  const home = newHome();
  const before = await start(home, { durations: { hangMs: 3000 } });
  process.kill(pidOf(before, "worker"), "SIGWINCH");
  await expect.poll(() => isRunning(pidOf(before, "worker")), patiently).toBe(false);
  const between = await start(home);
  expect(between.pids.temporal).toBe(before.pids.temporal);

  process.kill(pidOf(before, "temporal"), "SIGSTOP");
  await expect.poll(() => isRunning(pidOf(before, "temporal")), patiently).toBe(false);
  const after = await start(home);
  expect([after.pids.worker, after.temporal]).toEqual([between.pids.worker, before.temporal]);
});

test("a worker that keeps dying is retried until it can run, and a lost record is restored", async () => {
  const home = newHome();
  const before = await start(home);
  writeFileSync(join(home, "crash"), "");
  process.kill(pidOf(before, "worker"), "SIGKILL");
  await expect(start(home, { durations: { startMs: 1500 } })).rejects.toThrow("The worker");

  rmSync(join(home, "crash"));
  rmSync(join(home, "service.json"));
  expect((await start(home)).pids.supervisor).toBe(before.pids.supervisor);
});
