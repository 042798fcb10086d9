import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { SEARCH_ATTRIBUTES } from "../domain/queues.js";
import { GuardedProcess } from "./guarded-process.js";
import { TEMPORAL_DATABASE as DATABASE, homeId, logPath, TEMPORAL_FOLDER } from "./home.js";
import { Keeper, type Program } from "./keeper.js";
import { LogFile } from "./log-file.js";
import { LOOPBACK, type SupervisorSettings, type TemporalTarget } from "./protocol.js";
import { extendRetention, namespaceProblem } from "./temporal-namespace.js";
import { poll } from "./waiting.js";

const DYNAMIC_CONFIG = {
  // These four cut the latency of an activity from 100 ms to under 20, and keep queues fair.
  "history.transferProcessorMaxPollRPS": 1000,
  "matching.enableFairness": true,
  "matching.numTaskqueueReadPartitions": 1,
  "matching.numTaskqueueWritePartitions": 1,
  // Otherwise the server reports its version to Temporal's makers.
  "frontend.enableServerVersionCheck": false,
};
/** Its shutdown can hang soon after a start, and its database survives being killed. */
const LONGEST_GRACE_MS = 1500;
const PORT_TAKEN = /can't set frontend port/;

/** The Temporal server that a service uses: one that it runs, or one that was configured. */
export interface TemporalServer {
  readonly target: TemporalTarget;
  readonly pid: number | undefined;
  /** Why it does not answer right now, or nothing if it does. */
  problem(): Promise<string | undefined>;
  /** Rejects if the server never comes up. */
  run(): Promise<void>;
  stop(): Promise<void>;
}

export async function temporalServer(
  { home, temporal, durations }: Pick<SupervisorSettings, "home" | "temporal" | "durations">,
  events: LogFile,
  onMoved: () => void,
): Promise<TemporalServer> {
  const name = `pawl-${homeId(home)}`;
  if (temporal.kind === "outside") {
    const { address, namespace } = temporal;
    return outsideServer({ address, namespace, taskQueue: name }, durations.startMs);
  }

  const server = new DevelopmentServer(home, temporal.binary, name, await freePort(), onMoved);
  const graceMs = Math.min(durations.graceMs, LONGEST_GRACE_MS);
  const keeper = new Keeper(server, { ...durations, graceMs }, events);
  return {
    get target(): TemporalTarget {
      return server.target;
    },
    get pid(): number | undefined {
      return keeper.pid;
    },
    problem: async () =>
      keeper.up ? namespaceProblem(server.target) : (keeper.problem ?? "Temporal is starting"),
    run: () => keeper.run(),
    stop: () => keeper.stop(),
  };
}

function outsideServer(target: TemporalTarget, startMs: number): TemporalServer {
  /** It is either up or wrongly configured, so the user should not wait long to hear which. */
  const patienceMs = Math.min(startMs, 10_000);
  const problem = (): Promise<string | undefined> => namespaceProblem(target);
  return {
    target,
    pid: undefined,
    problem,
    async run(): Promise<void> {
      let latest: string | undefined;
      await poll(async () => {
        latest = await problem();
        return latest === undefined;
      }, AbortSignal.timeout(patienceMs));
      if (latest !== undefined) throw new Error(latest);
    },
    stop: () => Promise.resolve(),
  };
}

/** `temporal server start-dev` over a file in the home. */
class DevelopmentServer implements Program {
  readonly name = "Temporal";
  readonly log: LogFile;
  private readonly directory: string;
  /** Exists from just before the database is created until the server first answers. */
  private readonly unfinishedMark: string;
  private previous: GuardedProcess | undefined;

  constructor(
    home: string,
    private readonly binary: string,
    private readonly homeName: string,
    private port: number,
    private readonly onMoved: () => void,
  ) {
    this.log = new LogFile(logPath(home, "temporal"));
    this.directory = join(home, TEMPORAL_FOLDER);
    this.unfinishedMark = join(this.directory, "unfinished");
  }

  /** With a namespace of its own, a home cannot mistake another home's server for this one. */
  get target(): TemporalTarget {
    const address = `${LOOPBACK}:${this.port}`;
    return { address, namespace: this.homeName, taskQueue: this.homeName };
  }

  async launch(): Promise<GuardedProcess> {
    if (this.previous && PORT_TAKEN.test(this.previous.tail)) {
      this.port = await freePort();
      this.onMoved();
    }
    this.discardUnfinishedDatabase();
    this.previous = new GuardedProcess({
      command: [this.binary, "server", "start-dev", ...this.flags()],
      cwd: this.directory,
      // This hides the user's keys, TEMPORAL_* variables and Temporal configuration files.
      env: { PATH: process.env.PATH, HOME: this.directory },
      log: this.log,
    });
    return this.previous;
  }

  async comesUp({ exited }: GuardedProcess): Promise<boolean> {
    if (!(await poll(async () => !(await namespaceProblem(this.target)), exited))) return false;
    if (existsSync(this.unfinishedMark)) {
      await extendRetention(this.target);
      rmSync(this.unfinishedMark);
    }
    return true;
  }

  askToStop(running: GuardedProcess): void {
    running.kill("SIGTERM");
  }

  /** The server picks free ports for its other listeners itself. */
  private flags(): string[] {
    return [
      "--headless",
      `--ip=${LOOPBACK}`,
      `--port=${this.port}`,
      `--namespace=${this.homeName}`,
      // Relative, because the server puts it in a URI without escaping it.
      `--db-filename=${DATABASE}`,
      "--sqlite-pragma=journal_mode=WAL",
      ...Object.values(SEARCH_ATTRIBUTES).map((name) => `--search-attribute=${name}=Keyword`),
      ...Object.entries(DYNAMIC_CONFIG).map(
        ([key, value]) => `--dynamic-config-value=${key}=${value}`,
      ),
    ];
  }

  /** The server creates its tables only if the file is missing, so half a schema would last. */
  private discardUnfinishedDatabase(): void {
    const database = join(this.directory, DATABASE);
    if (existsSync(database) && !existsSync(this.unfinishedMark)) return;
    mkdirSync(this.directory, { recursive: true, mode: 0o700 });
    writeFileSync(this.unfinishedMark, "");
    for (const suffix of ["", "-wal", "-shm", "-journal"])
      rmSync(database + suffix, { force: true });
  }
}

/** Below the range that the OS gives to outgoing connections, which could take it mid-restart. */
function freePort(): Promise<number> {
  const candidates = Array.from({ length: 20 }, () => randomInt(20_000, 32_768));
  return getPort({ host: LOOPBACK, port: candidates });
}
