import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { expect, onTestFinished } from "vitest";
import { ensureService, type Service, stopService } from "../../src/service/control.js";
import { isRunning } from "../../src/service/control-client.js";

export const workerEntry = fileURLToPath(new URL("stand-in-worker.mjs", import.meta.url));
export const patiently = { timeout: 60_000, interval: 20 };

export function temporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), "pawl-service-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** A home that does not exist yet, with a name that shells and URIs trip over. */
export function newHome(): string {
  const home = join(temporaryDirectory(), "my home?#%'");
  onTestFinished(async () => void (await stopService(home)));
  return home;
}

export function start(home: string, options: Parameters<typeof ensureService>[1] = {}) {
  return ensureService(home, { workerEntry, ...options });
}

export function pidOf(service: Service, name: keyof Service["pids"]): number {
  const pid = service.pids[name];
  if (pid === undefined) throw new Error(`The service has no ${name}.`);
  return pid;
}

export function survivors(service: Service): number[] {
  return Object.values(service.pids).filter(isRunning);
}

export async function expectGoneSoon(service: Service): Promise<void> {
  await expect.poll(() => survivors(service), patiently).toEqual([]);
}

export async function withClient<T>({ temporal }: Service, use: (client: Client) => Promise<T>) {
  const connection = await Connection.connect({ address: temporal.address });
  try {
    return await use(new Client({ connection, namespace: temporal.namespace }));
  } finally {
    await connection.close();
  }
}

/** Serves on loopback until the test ends, and returns the port. */
export async function serve(listener: RequestListener, port = 0): Promise<number> {
  const server = createServer(listener);
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}
