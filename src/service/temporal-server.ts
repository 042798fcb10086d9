import { randomInt } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import getPort from "get-port";
import { z } from "zod";
import { SEARCH_ATTRIBUTES } from "../domain/queues.js";
import { packagePath } from "../system/paths.js";
import { GuardedProcess } from "./guarded-process.js";
import { TEMPORAL_DATABASE as DATABASE, homeId, logPath, TEMPORAL_FOLDER } from "./home.js";
import { Keeper, type Program } from "./keeper.js";
import { LogFile } from "./log-file.js";
import { listenForOwner } from "./own-port.js";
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
  // No request can name this host, which closes the HTTP API. A web page could reach that.
  "frontend.httpAllowedHosts": '["no host"]',
};
/** Its shutdown can hang soon after a start, and its database survives being killed. */
const LONGEST_GRACE_MS = 1500;
/** The relay starts beside Temporal, which keeps the shell's pid and stops when the relay ends. */
const WITH_RELAY = '("$1" "$2" "$3" $$; kill $$ 2>/dev/null) & shift 3; exec "$@"';

/** The Temporal server that a service uses: one that it runs, or one that was configured. */
export interface TemporalServer {
  readonly target: TemporalTarget;
  readonly pid: number | undefined;
  /** Why other users of the machine can reach a server that the service runs. */
  readonly exposure?: string | undefined;
  /** Why it does not answer right now, or nothing if it does. */
  problem(): Promise<string | undefined>;
  /** Rejects if the server never comes up. */
  run(): Promise<void>;
  stop(): Promise<void>;
}

export async function temporalServer(
  { home, temporal, durations }: Pick<SupervisorSettings, "home" | "temporal" | "durations">,
  events: LogFile,
): Promise<TemporalServer> {
  const name = `pawl-${homeId(home)}`;
  if (temporal.kind === "outside") {
    const { address, namespace } = temporal;
    return outsideServer({ address, namespace, taskQueue: name }, durations.startMs);
  }

  const { wrapper, lacking } = temporal.network;
  let server: DevelopmentServer | undefined;
  // The port is the supervisor's own, so it stays the same when Temporal is restarted.
  const { port, close } = await listenForOwner((socket) => server?.take(socket), {
    anyone: lacking !== undefined,
  });
  // With a namespace of its own, a home cannot mistake another home's server for this one.
  const target = { address: `${LOOPBACK}:${port}`, namespace: name, taskQueue: name };
  server = new DevelopmentServer(home, temporal.binary, wrapper, target);
  const graceMs = Math.min(durations.graceMs, LONGEST_GRACE_MS);
  const keeper = new Keeper(server, { ...durations, graceMs }, events);
  return {
    target,
    exposure:
      lacking &&
      `Other users of this machine can reach Temporal, since it has no network namespace: ${lacking}`,
    get pid(): number | undefined {
      return keeper.pid && server.pid;
    },
    problem: async () =>
      keeper.up ? namespaceProblem(target) : (keeper.problem ?? "Temporal is starting"),
    run: () => keeper.run(),
    stop: () => keeper.stop().finally(close),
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
  pid: number | undefined;
  private readonly directory: string;
  /** Exists from just before the database is created until the server first answers. */
  private readonly unfinishedMark: string;
  private running: GuardedProcess | undefined;

  constructor(
    home: string,
    private readonly binary: string,
    private readonly wrapper: readonly string[],
    private readonly target: TemporalTarget,
  ) {
    this.log = new LogFile(logPath(home, "temporal"));
    this.directory = join(home, TEMPORAL_FOLDER);
    this.unfinishedMark = join(this.directory, "unfinished");
  }

  async launch(): Promise<GuardedProcess> {
    const port = await freePort();
    this.discardUnfinishedDatabase();
    const relay = [process.execPath, packagePath("dist/src/service/temporal-relay.js"), `${port}`];
    const temporal = [this.binary, "server", "start-dev", ...this.flags(port)];
    const running = new GuardedProcess({
      command: [...this.wrapper, "/bin/sh", "-c", WITH_RELAY, "sh", ...relay, ...temporal],
      cwd: this.directory,
      // This hides the user's keys, TEMPORAL_* variables and Temporal configuration files.
      env: { PATH: process.env.PATH, HOME: this.directory },
      log: this.log,
      ipc: true,
    });
    this.pid = running.child.pid;
    running.child.once("message", (pid) => {
      this.pid = z.int().parse(pid);
    });
    running.exited.addEventListener("abort", () => this.askToStop(running));
    this.running = running;
    return running;
  }

  async comesUp({ exited }: GuardedProcess): Promise<boolean> {
    if (!(await poll(() => this.answers(), exited))) return false;
    if (existsSync(this.unfinishedMark)) {
      await extendRetention(this.target);
      rmSync(this.unfinishedMark);
    }
    return true;
  }

  async answers(): Promise<boolean> {
    return !(await namespaceProblem(this.target));
  }

  askToStop({ child }: GuardedProcess): void {
    if (child.connected) child.disconnect();
  }

  /** Hands a client's connection to the relay. */
  take(socket: Socket): void {
    const child = this.running?.child;
    if (child?.connected) child.send("connection", socket, (error) => error && socket.destroy());
    else socket.destroy();
  }

  /** The server picks free ports for its other listeners itself. */
  private flags(port: number): string[] {
    return [
      "--headless",
      `--ip=${LOOPBACK}`,
      `--port=${port}`,
      `--namespace=${this.target.namespace}`,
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

/** Below the range that the OS gives to outgoing connections, which could take it first. */
function freePort(): Promise<number> {
  const candidates = Array.from({ length: 20 }, () => randomInt(20_000, 32_768));
  return getPort({ host: LOOPBACK, port: candidates });
}
