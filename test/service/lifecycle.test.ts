import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import {
  findService,
  runServiceInForeground,
  type Service,
  stopService,
} from "../../src/service/control.js";
import { tryLock } from "../../src/service/lock.js";
import { LogFile } from "../../src/service/log-file.js";
import { packagePath } from "../../src/system/paths.js";
import {
  expectGoneSoon,
  newHome,
  pidOf,
  start,
  survivors,
  temporaryDirectory,
  withClient,
  workerEntry,
} from "./support.js";

afterEach(() => vi.unstubAllEnvs());

test("looking for a service or stopping none creates nothing", async () => {
  const home = newHome();
  expect(await findService(home)).toBeUndefined();
  expect(await stopService(home)).toBe(false);
  expect(existsSync(home)).toBe(false);
});

test("the lock has one holder at a time", () => {
  const home = temporaryDirectory();
  const first = tryLock(home);
  expect(first?.guardsHome()).toBe(true);
  expect(tryLock(home)).toBeUndefined();
  first?.release();

  const second = tryLock(home);
  expect(second?.guardsHome()).toBe(true);
  second?.release();
});

test("racing starts share one service, and a stop leaves nothing", async () => {
  const home = newHome();
  const [service, ...others] = await Promise.all([start(home), start(home), start(home)]);
  expect(others.map(({ pids }) => pids)).toEqual([service.pids, service.pids]);
  expect(survivors(service)).toHaveLength(3);
  expect(readFileSync(join(home, "logs/supervisor.log"), "utf8").match(/Started/g)).toHaveLength(1);
  await expect(runServiceInForeground(home, { workerEntry })).rejects.toThrow(InputError);

  expect(await stopService(home)).toBe(true);
  expect(survivors(service)).toEqual([]);
  expect(existsSync(join(home, "stopped-gracefully"))).toBe(true);
  expect(existsSync(join(home, "service.json"))).toBe(false);
  expect(await stopService(home)).toBe(false);
});

test("two homes run at once, and a third can share a server", async () => {
  const [first, second] = await Promise.all([start(newHome()), start(newHome())]);
  expect(second.temporal.address).not.toBe(first.temporal.address);

  vi.stubEnv("PAWL_TEMPORAL_ADDRESS", first.temporal.address);
  vi.stubEnv("PAWL_TEMPORAL_NAMESPACE", first.temporal.namespace);
  const third = await start(newHome());
  expect(third.pids.temporal).toBeUndefined();
  expect(third.temporal).toEqual({ ...first.temporal, taskQueue: expect.any(String) });
  expect(new Set([first, second, third].map(({ temporal }) => temporal.taskQueue)).size).toBe(3);

  vi.stubEnv("PAWL_TEMPORAL_NAMESPACE", "misspelt");
  await expect(start(newHome(), { durations: { startMs: 4000 } })).rejects.toThrow(
    "does not serve the namespace misspelt",
  );
});

test("an idle service exits, and a busy or claimed one stays", async () => {
  const [busy, claimed, idle] = [newHome(), newHome(), newHome()];
  const durations = { idleMs: 1500 };
  for (const home of [busy, claimed]) {
    mkdirSync(home);
    writeFileSync(join(home, "busy"), "");
  }
  const busyService = await start(busy, { durations });
  // The others borrow its server, which makes them quick to start.
  vi.stubEnv("PAWL_TEMPORAL_ADDRESS", busyService.temporal.address);
  const claimedService = await start(claimed, { durations });
  await start(claimed, { persistent: true });
  rmSync(join(claimed, "busy"));

  // Far less than it takes to start, or than its client waits between two questions.
  await expectGoneSoon(await start(idle, { durations: { idleMs: 1 } }));
  expect(survivors(busyService)).toHaveLength(3);
  expect(survivors(claimedService)).toHaveLength(2);

  rmSync(claimed, { recursive: true });
  await expectGoneSoon(claimedService);
  rmSync(join(busy, "busy"));
  await expectGoneSoon(busyService);
});

test("in the foreground, the service is one process group that Ctrl-C ends", async () => {
  const home = newHome();
  const script = `
    import { runServiceInForeground } from "${pathToFileURL(packagePath("dist/src/service/control.js"))}";
    const [home, workerEntry] = process.argv.slice(1);
    await runServiceInForeground(home, { workerEntry, onReady: async (service) => console.log(JSON.stringify(service)) });`;
  const caller = spawn(process.execPath, ["--input-type=module", "-e", script, home, workerEntry], {
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void caller.kill("SIGKILL"));
  const service: Service = JSON.parse(String(await once(caller.stdout, "data")));

  const groups = Object.values(service.pids).map((pid) =>
    Number(execFileSync("ps", ["-o", "pgid=", "-p", `${pid}`])),
  );
  expect(groups).toEqual([caller.pid, caller.pid, caller.pid]);

  process.kill(-pidOf(service, "supervisor"), "SIGINT");
  expect(await once(caller, "exit")).toEqual([0, null]);
  expect(survivors(service)).toEqual([]);
  expect(existsSync(join(home, "stopped-gracefully"))).toBe(true);
});

test("a server that never comes up is reported with its output and its log", async () => {
  const home = newHome();
  const binary = join(temporaryDirectory(), "temporal");
  writeFileSync(binary, "#!/bin/sh\necho no such flag >&2\nexit 3\n", { mode: 0o755 });
  vi.stubEnv("PAWL_TEMPORAL_BINARY", binary);

  await expect(start(home)).rejects.toThrow(
    /Temporal exited with status 3.*temporal\.log:\nno such flag\nSee .*supervisor\.log/,
  );
  expect(await findService(home)).toBeUndefined();
});

test("a worker that never comes up is reported with its output", async () => {
  const home = newHome();
  mkdirSync(home);
  writeFileSync(join(home, "crash"), "");
  await expect(start(home)).rejects.toThrow(/worker\.log:.*told to crash/s);
});

test("a database whose creation was cut short is made anew, with a long retention", async () => {
  const home = newHome();
  mkdirSync(join(home, "temporal"), { recursive: true });
  for (const name of ["unfinished", "temporal.db"]) writeFileSync(join(home, "temporal", name), "");

  const service = await start(home);
  const { config } = await withClient(service, (client) =>
    client.workflowService.describeNamespace({ namespace: service.temporal.namespace }),
  );
  expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(365 * 86_400);
});

test("a log keeps its newest lines within twice its limit", () => {
  const log = new LogFile(join(temporaryDirectory(), "test.log"), 100);
  for (let line = 100; line < 200; line++) log.append(`line ${line}\n`);
  expect(statSync(log.path).size + statSync(`${log.path}.1`).size).toBeLessThanOrEqual(200);
  expect(readFileSync(log.path, "utf8")).toContain("line 199");
});

test("a service whose program has been moved starts anew", async () => {
  const home = newHome();
  const moved = join(temporaryDirectory(), "worker.mjs");
  writeFileSync(moved, `import ${JSON.stringify(pathToFileURL(workerEntry).href)};`);
  const before = await start(home, { workerEntry: moved });
  rmSync(moved);

  expect((await start(home)).ready).toBe(true);
  await expectGoneSoon(before);
});
