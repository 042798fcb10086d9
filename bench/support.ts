import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Pawl } from "../src/client/index.js";

export const run = promisify(execFile);

/** Gives a scratch folder with a home in it, and removes both afterwards. */
export async function withScratchHome<T>(
  work: (pawl: Pawl, root: string) => Promise<T>,
): Promise<T> {
  const root = await mkdtemp(join(tmpdir(), "pawl-bench-"));
  const pawl = new Pawl({ home: join(root, "home") });
  try {
    return await work(pawl, root);
  } finally {
    await pawl.down();
    await pawl.close();
    await rm(root, { recursive: true, force: true });
  }
}

export async function until(holds: () => Promise<boolean> | boolean): Promise<void> {
  while (!(await holds())) await sleep(50);
}

export type JsonServer = { baseUrl: string; port: number; close(): void };

/** Answers every request on loopback with the JSON that `answer` makes of its body. */
export async function serveJson(
  answer: (body: string) => Promise<string> | string,
  port = 0,
): Promise<JsonServer> {
  const server: Server = createServer(async (request, response) => {
    try {
      const reply = await answer(await text(request));
      response.writeHead(200, { "content-type": "application/json" }).end(reply);
    } catch {
      response.destroy();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address() as AddressInfo;
  return {
    baseUrl: `http://127.0.0.1:${address.port}/v1`,
    port: address.port,
    close: () => server.close().closeAllConnections(),
  };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (
    ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2
  );
}

export function rounded(value: number, digits = 1): number {
  return Number(value.toFixed(digits));
}
