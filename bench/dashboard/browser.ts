import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { type Browser, chromium } from "playwright-core";
import which from "which";
import { packagePath } from "../../src/system/paths.js";

export const CLI = packagePath("dist/src/cli/launch.js");

export type Served = {
  url: string;
  origin: string;
  token: string;
  pid: number;
  stop(): Promise<unknown>;
};

/** Runs `pawl ui` as a user would, on a free port. */
export async function startDashboard(env: NodeJS.ProcessEnv): Promise<Served> {
  const child = spawn(process.execPath, [CLI, "ui", "--port", "0"], { env, stdio: "pipe" });
  const exited = once(child, "exit");
  for await (const url of createInterface({ input: child.stdout })) {
    const { origin, hash } = new URL(url);
    const stop = (): Promise<unknown> => {
      child.kill("SIGINT");
      return exited;
    };
    return { url, origin, token: hash.replace("#token=", ""), pid: child.pid ?? 0, stop };
  }
  throw new Error(`pawl ui did not start: ${child.stderr.read()}`);
}

export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: which.sync("chromium") });
}
