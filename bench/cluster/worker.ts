import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Environment } from "../../src/system/environment.js";
import { packagePath } from "../../src/system/paths.js";

/** `pawl worker` as a process, with a home that it shares with nothing. */
export class WorkerProcess {
  private child: ChildProcess | undefined;
  /** How often it ended without being told to. */
  crashes = 0;

  constructor(
    readonly home: string,
    private readonly args: readonly string[],
    private readonly environment: Environment,
  ) {
    mkdirSync(home, { recursive: true });
  }

  get pid(): number {
    return this.child?.pid ?? Number.NaN;
  }

  get logPath(): string {
    return join(this.home, "worker.log");
  }

  /** Resolves once it takes work. It is started again whenever it ends by itself. */
  start(): Promise<void> {
    const cli = packagePath("dist/src/cli/main.js");
    const child = spawn(process.execPath, [cli, "worker", ...this.args], {
      env: { ...this.environment, PAWL_HOME: this.home },
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.child = child;
    return new Promise((resolve) => {
      child.stderr.on("data", (data: Buffer) => appendFileSync(this.logPath, data));
      createInterface({ input: child.stdout }).on("line", (line) => {
        appendFileSync(this.logPath, `${line}\n`);
        if (line.includes("Worker ready")) resolve();
      });
      child.on("exit", () => {
        if (this.child !== child) return;
        this.crashes += 1;
        resolve(this.start());
      });
    });
  }

  signal(name: "SIGSTOP" | "SIGCONT"): void {
    this.child?.kill(name);
  }

  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child?.kill(signal)) await once(child, "close");
  }
}
