import { EventEmitter, once } from "node:events";
import { cacheDirectory } from "../system/paths.js";
import { GuardedProcess } from "./guarded-process.js";
import { logPath } from "./home.js";
import type { Program } from "./keeper.js";
import { LogFile } from "./log-file.js";
import { fromWorkerSchema, type SupervisorSettings, type ToWorker } from "./protocol.js";
import type { TemporalServer } from "./temporal-server.js";
import { poll } from "./waiting.js";

/** The supervisor's end of the link to the worker, across the worker's restarts. */
export class WorkerProcess implements Program {
  readonly name = "The worker";
  readonly log: LogFile;
  /** The worker's latest word on whether a run is active. */
  busy = false;
  private readonly variables = new Map<string, Record<string, string>>();
  private readonly heard = new EventEmitter().setMaxListeners(0);
  /** The worker that has been told to start, and so gets new variables as they come. */
  private started: GuardedProcess | undefined;
  private pings = 0;

  constructor(
    private readonly settings: SupervisorSettings,
    private readonly temporal: TemporalServer,
  ) {
    this.log = new LogFile(logPath(settings.home, "worker"));
  }

  async launch(): Promise<GuardedProcess> {
    const { home, workerEntry } = this.settings;
    const running = new GuardedProcess({
      command: [process.execPath, workerEntry],
      cwd: home,
      env: { ...process.env, PAWL_HOME: home, PAWL_CACHE: cacheDirectory() },
      log: this.log,
      ipc: true,
    });
    running.child.on("message", (value) => {
      const message = fromWorkerSchema.safeParse(value).data;
      if (message?.type === "activity") this.busy = message.busy;
      else if (message?.type === "pong") this.heard.emit(`pong ${message.id}`);
      else if (message) this.heard.emit(message.type);
    });
    return running;
  }

  /** The worker loads its code while Temporal starts, and connects only when both are done. */
  async comesUp(running: GuardedProcess): Promise<boolean> {
    const { exited } = running;
    if (!(await this.hears("listening", exited))) return false;
    if (!(await poll(async () => !(await this.temporal.problem()), exited))) return false;

    for (const [run, variables] of this.variables) {
      send(running, { type: "variables", run, variables });
    }
    send(running, { type: "start", home: this.settings.home, temporal: this.temporal.target });
    this.started = running;
    return this.hears("ready", exited);
  }

  askToStop(running: GuardedProcess): void {
    if (running === this.started) send(running, { type: "stop" });
    else running.kill("SIGKILL");
  }

  /** Adds to the run's variables, and returns once no worker can run without them. */
  async provide(run: string, added: Record<string, string>, replace: boolean): Promise<void> {
    const held = this.variables.get(run);
    const variables = replace ? { ...held, ...added } : { ...added, ...held };
    this.variables.set(run, variables);
    if (this.started === undefined) return;
    send(this.started, { type: "variables", run, variables });
    await this.answers();
  }

  /** Messages keep their order, so an answer also shows that all earlier ones were read. */
  async answers(): Promise<boolean> {
    if (this.started === undefined) return false;
    const id = ++this.pings;
    send(this.started, { type: "ping", id });
    return this.hears(`pong ${id}`, this.started.exited);
  }

  private hears(event: string, signal: AbortSignal): Promise<boolean> {
    return once(this.heard, event, { signal }).then(
      () => true,
      () => false,
    );
  }
}

function send({ child }: GuardedProcess, message: ToWorker): void {
  // A send fails only if the worker is dead, which its keeper will notice.
  child.send(message, () => undefined);
}
