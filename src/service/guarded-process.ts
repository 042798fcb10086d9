import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { LogFile } from "./log-file.js";

/** Holds the program back until its watchdog exists. `exec` keeps the pid. */
const GATE = 'read -r _ && exec "$@" </dev/null';
/** Its input ends only when this process dies. It outlasts signals sent to the whole group. */
const WATCHDOG = `trap '' HUP INT QUIT TERM; read -r _ || kill -9 "$1"`;
const TAIL_CHARACTERS = 2000;
const DRAIN_MS = 200;

export interface ProcessSpec {
  command: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  log: LogFile;
  ipc?: boolean;
}

/** A child that cannot outlive this process, even if this one is killed with -9. */
export class GuardedProcess {
  readonly child: ChildProcess;
  /** Says how it ended, once it and its watchdog are gone. Never rejects. */
  readonly ended: Promise<string>;
  /** The last of its output. */
  tail = "";
  private readonly exit = new AbortController();

  constructor({ command, cwd, env, log, ipc }: ProcessSpec) {
    this.child = spawn("/bin/sh", ["-c", GATE, "pawl", ...command], {
      cwd,
      env,
      stdio: ipc ? ["pipe", "pipe", "pipe", "ipc"] : "pipe",
    });
    for (const output of [this.child.stdout, this.child.stderr]) {
      output?.setEncoding("utf8").on("data", (text: string) => {
        log.append(text);
        this.tail = (this.tail + text).slice(-TAIL_CHARACTERS);
      });
    }
    this.ended = this.watch();
  }

  /** Aborted as soon as the process is known to be dead. */
  get exited(): AbortSignal {
    return this.exit.signal;
  }

  kill(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  private async watch(): Promise<string> {
    const drained = new Promise((resolve) => this.child.once("close", resolve));
    const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "pawl-watchdog", `${this.child.pid}`], {
      cwd: "/",
      env: {},
      stdio: ["pipe", "ignore", "ignore"],
    });
    // An unguarded child could become an orphan, so it goes when its watchdog does.
    const watchdogGone = endOf(watchdog).then(() => this.kill("SIGKILL"));
    this.child.stdin?.on("error", () => this.kill("SIGKILL")).end("\n");

    const ending = await endOf(this.child);
    this.exit.abort();
    watchdog.kill("SIGKILL");
    // A grandchild may hold the output open for ever.
    await Promise.all([watchdogGone, Promise.race([drained, sleep(DRAIN_MS)])]);
    return ending;
  }
}

export function endOf(child: ChildProcess): Promise<string> {
  return new Promise((resolve) => {
    child.on("error", (error) => resolve(`could not be started (${error.message})`));
    child.once("exit", (code, signal) =>
      resolve(signal ? `was killed by ${signal}` : `exited with status ${code}`),
    );
  });
}
