import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { cacheDirectory, packagePath } from "../system/paths.js";
import { createHome, logPath } from "./home.js";
import { failureSchema, type SupervisorSettings } from "./protocol.js";

/** A supervisor that this process spawned, watched until it is up or has ended. */
export class DetachedSupervisor {
  ended = false;
  /** Why it could not run. Losing the race for the lock is no failure, nor is being killed. */
  failure: string | undefined;
  private readonly child: ChildProcess;

  constructor(settings: SupervisorSettings) {
    createHome(settings.home);
    // Node's own report of a crash goes to stderr.
    const log = openSync(logPath(settings.home, "supervisor"), "a", 0o600);
    const entry = packagePath("dist/src/service/main.js");
    this.child = spawn(process.execPath, [entry, JSON.stringify(settings)], {
      detached: true,
      cwd: "/",
      env: { ...process.env, PAWL_CACHE: cacheDirectory() },
      stdio: ["ignore", "ignore", log, "ipc"],
    });
    closeSync(log);

    this.child.on("message", (message) => {
      this.failure = failureSchema.safeParse(message).data?.failure;
    });
    this.child.on("error", (error) => {
      this.failure = error.message;
    });
    this.child.once("close", (code, signal) => {
      this.ended = true;
      if (code !== 0 && signal !== "SIGKILL" && signal !== "SIGTERM") {
        this.failure ??= `The supervisor ended with ${signal ?? `status ${code}`}.`;
      }
    });
  }

  get pid(): number | undefined {
    return this.child.pid;
  }

  /** Lets this process exit while the supervisor goes on. */
  release(): void {
    if (this.child.connected) this.child.disconnect();
    this.child.unref();
  }
}
