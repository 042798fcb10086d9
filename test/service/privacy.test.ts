import { createHash, randomUUID } from "node:crypto";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findService, type Service, stopService } from "../../src/service/control.js";
import { callSupervisor } from "../../src/service/control-client.js";
import { readEndpoint, writeEndpoint } from "../../src/service/home.js";
import { tryLock } from "../../src/service/lock.js";
import { openStore } from "../../src/store/store.js";
import { newHome, patiently, pidOf, serve, start, temporaryDirectory } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

function digestOf(variables: Record<string, string>): string {
  return createHash("sha256").update(JSON.stringify(variables)).digest("hex");
}

function filesHolding(directory: string, text: string): string[] {
  return readdirSync(directory, { recursive: true, encoding: "utf8" })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path).includes(text));
}

/** The addresses on which a process listens in the network of `viewer`, as Linux writes them. */
function listeningAddresses(pid: number, viewer = process.pid): string[] {
  const descriptors = readdirSync(`/proc/${pid}/fd`).map((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      return "closed meanwhile";
    }
  });
  return readdirSync(`/proc/${viewer}/net`)
    .filter((table) => table === "tcp" || table === "tcp6")
    .flatMap((table) => readFileSync(`/proc/${viewer}/net/${table}`, "utf8").split("\n"))
    .map((line) => line.trim().split(/\s+/))
    .filter((row) => row[3] === "0A" && descriptors.includes(`socket:[${row[9]}]`))
    .map((row) => String(row[1]?.split(":")[0]));
}

test("variables reach each new worker, and neither Temporal nor the disk", async () => {
  const home = newHome();
  const key = randomUUID();
  vi.stubEnv("MY_KEY", key);
  vi.stubEnv("TEMPORAL_ADDRESS", key);
  const seenBy = (service: Service) =>
    readFileSync(join(home, `variables-${service.pids.worker}`), "utf8");

  const first = await start(home);
  await first.provideVariables("run", { MY_KEY: key });
  await first.provideVariables("run", { OTHER_KEY: "other" });
  await first.provideVariables("another run", { MY_KEY: "not this one" });
  const expected = digestOf({ MY_KEY: key, OTHER_KEY: "other" });
  process.kill(pidOf(first, "worker"), "SIGUSR2");
  await expect.poll(() => seenBy(first), patiently).toBe(expected);

  process.kill(pidOf(first, "worker"), "SIGKILL");
  const second = await start(home);
  expect(second.pids.worker).not.toBe(first.pids.worker);
  expect(seenBy(second)).toBe(expected);

  expect(readFileSync(`/proc/${second.pids.temporal}/environ`, "utf8")).not.toContain(key);
  await stopService(home);
  expect(filesHolding(home, key)).toEqual([]);
});

test("only the supervisor listens, on loopback; it wants its token and keeps its files private", async () => {
  const home = newHome();
  const service = await start(home);
  const temporal = pidOf(service, "temporal");
  expect(listeningAddresses(temporal, temporal).length).toBeGreaterThan(4);
  expect(Object.values(service.pids).map((pid) => listeningAddresses(pid))).toEqual([
    ["0100007F", "0100007F"],
    [],
    [],
  ]);
  expect(statSync(home).mode & 0o777).toBe(0o700);
  expect(statSync(join(home, "service.json")).mode & 0o777).toBe(0o600);
  expect(readlinkSync(`/proc/${service.pids.supervisor}/cwd`)).toBe("/");

  const endpoint = readEndpoint(home);
  const post = async (token: string | undefined, body: string) => {
    const headers = { authorization: `Bearer ${token}` };
    const url = `http://127.0.0.1:${endpoint?.port}`;
    return (await fetch(url, { method: "POST", headers, body })).status;
  };
  expect(await post("wrong", '{"type":"stop"}')).toBe(401);
  expect(await post(endpoint?.token, "{")).toBe(400);
  expect((await findService(home))?.ready).toBe(true);
});

test("a home in a folder that others can read keeps its store and lock from them", async () => {
  const home = temporaryDirectory();
  chmodSync(home, 0o755);
  writeFileSync(join(home, "service.lock"), "", { mode: 0o644 });
  tryLock(home)?.release();
  const store = openStore(home);
  const modes = readdirSync(home).map((name) => statSync(join(home, name)).mode & 0o777);
  await store.close();
  expect(modes).toEqual([0o600, 0o600, 0o600, 0o600]);
});

test("bubblewrap hides Temporal where unshare cannot", async () => {
  const broken = temporaryDirectory();
  writeFileSync(join(broken, "unshare"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  vi.stubEnv("PATH", `${broken}:${process.env.PATH}`);
  const service = await start(newHome());
  const temporal = pidOf(service, "temporal");
  expect(listeningAddresses(temporal, temporal)).not.toEqual([]);
  expect([listeningAddresses(temporal), service.exposure]).toEqual([[], undefined]);
});

test("a stranger on the recorded port gets neither the token nor a key", async () => {
  const home = newHome();
  const received: string[] = [];
  const port = await serve((request, response) => {
    received.push(`${request.method} ${request.url} ${request.rawHeaders}`);
    const temporal = { address: "127.0.0.1:1", namespace: "n", taskQueue: "q" };
    response.end(JSON.stringify({ state: "ready", temporal, pids: { supervisor: process.pid } }));
  });
  mkdirSync(home);
  writeEndpoint(home, { pid: process.pid, port, token: "secret-token" });

  expect(await findService(home)).toBeUndefined();
  await expect(
    callSupervisor(home, { type: "variables", run: "run", variables: { KEY: "secret-key" } }),
  ).rejects.toThrow("another program has taken its port");
  expect(received).toEqual([expect.stringMatching(/^GET/), expect.stringMatching(/^GET/)]);
  expect(received.join()).not.toContain("secret");
});
