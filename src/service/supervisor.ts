import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../domain/errors.js";
import { awakeMs } from "../system/awake-clock.js";
import { serveControl } from "./control-server.js";
import { createHome, logPath, readEndpoint, removeEndpoint, writeEndpoint } from "./home.js";
import { Keeper } from "./keeper.js";
import { type HomeLock, tryLock } from "./lock.js";
import { LogFile } from "./log-file.js";
import type { ControlRequest, Endpoint, Status, SupervisorSettings } from "./protocol.js";
import { type TemporalServer, temporalServer } from "./temporal-server.js";
import { WorkerProcess } from "./worker-process.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const UPKEEP_MS = 1000;
const PING_TIMEOUT_MS = 2000;

/**
 * Runs the home's service in this process until a signal, a client, idleness or `signal` ends it.
 * Returns false at once if another supervisor has the home. Throws if a child never comes up.
 */
export async function supervise(
  settings: SupervisorSettings,
  hooks: { onLocked?: () => void; signal?: AbortSignal } = {},
): Promise<boolean> {
  createHome(settings.home);
  const lock = tryLock(settings.home);
  if (lock === undefined) return false;

  const events = new LogFile(logPath(settings.home, "supervisor"));
  try {
    const temporal = await temporalServer(settings, events);
    const supervisor = new Supervisor(settings, lock, temporal, events);
    hooks.signal?.addEventListener("abort", () => supervisor.stop("its caller failed"));
    hooks.onLocked?.();
    await supervisor.run();
    return true;
  } catch (error) {
    events.note(`Giving up: ${messageOf(error)}`);
    throw error;
  } finally {
    lock.release();
  }
}

class Supervisor {
  private readonly worker: WorkerProcess;
  private readonly workerKeeper: Keeper;
  private readonly stopping = new AbortController();
  private persistent: boolean;
  private requestsUnderWay = 0;
  private neededUntil = 0;

  constructor(
    private readonly settings: SupervisorSettings,
    private readonly lock: HomeLock,
    private readonly temporal: TemporalServer,
    private readonly events: LogFile,
  ) {
    this.worker = new WorkerProcess(settings, temporal);
    this.workerKeeper = new Keeper(this.worker, settings.durations, events);
    this.persistent = settings.persistent;
    this.extendLife({ isAwaited: true });
  }

  async run(): Promise<void> {
    const { home, durations } = this.settings;
    const stopped = once(this.stopping.signal, "abort");
    const control = await serveControl((request) => this.handle(request));
    const onSignal = (name: string): void => this.stop(`it received ${name}`);
    for (const name of STOP_SIGNALS) process.on(name, onSignal);
    const upkeepMs = Math.min(UPKEEP_MS, durations.idleMs);
    const upkeep = setInterval(() => this.keepUp(control.endpoint), upkeepMs);
    try {
      writeEndpoint(home, control.endpoint);
      this.events.note(`Started as process ${process.pid}`);
      await Promise.race([stopped, Promise.all([this.temporal.run(), this.workerKeeper.run()])]);
    } finally {
      clearInterval(upkeep);
      this.stopping.abort();
      await this.workerKeeper.stop();
      await this.temporal.stop();
      if (this.lock.guardsHome()) removeEndpoint(home);
      control.close();
      for (const name of STOP_SIGNALS) process.off(name, onSignal);
    }
  }

  stop(reason: string): void {
    if (!this.stopping.signal.aborted) this.events.note(`Stopping, because ${reason}`);
    this.stopping.abort();
  }

  private async handle(request: ControlRequest): Promise<object> {
    this.requestsUnderWay += 1;
    const answer = await this.answer(request).finally(() => {
      this.requestsUnderWay -= 1;
    });
    this.extendLife({ isAwaited: "state" in answer && answer.state === "starting" });
    return answer;
  }

  /** A client that waits for the service to be ready asks only now and then, but still needs it. */
  private extendLife({ isAwaited }: { isAwaited: boolean }): void {
    const { idleMs, startMs } = this.settings.durations;
    this.neededUntil = awakeMs() + idleMs + (isAwaited ? startMs : 0);
  }

  private async answer(request: ControlRequest): Promise<object> {
    switch (request.type) {
      case "status":
        this.persistent ||= request.persist;
        return this.status();
      case "variables":
        await this.worker.provide(request.run, request.variables, request.replace);
        return {};
      case "stop":
        this.stop("a client asked");
        return {};
    }
  }

  private async status(): Promise<Status> {
    const problem = this.stopping.signal.aborted ? "It is stopping" : await this.problem();
    return {
      state: this.stopping.signal.aborted ? "stopping" : problem ? "starting" : "ready",
      temporal: this.temporal.target,
      pids: { supervisor: process.pid, worker: this.workerKeeper.pid, temporal: this.temporal.pid },
      workerEntry: this.settings.workerEntry,
      exposure: this.temporal.exposure,
      problem,
    };
  }

  /** Asks both children, because news of a child's death can arrive after a client's call. */
  private async problem(): Promise<string | undefined> {
    const timeout = sleep(PING_TIMEOUT_MS, false, { ref: false });
    const [temporalProblem, workerAnswers] = await Promise.all([
      this.temporal.problem(),
      this.workerKeeper.up && Promise.race([this.worker.answers(), timeout]),
    ]);
    if (temporalProblem !== undefined || workerAnswers) return temporalProblem;
    return this.workerKeeper.problem ?? "The worker does not answer";
  }

  private keepUp(endpoint: Endpoint): void {
    const { home } = this.settings;
    if (this.persistent || this.worker.busy || this.requestsUnderWay > 0)
      this.extendLife({ isAwaited: false });

    if (!this.lock.guardsHome()) this.stop("its home was removed");
    else if (awakeMs() > this.neededUntil) this.stop("it is idle");
    else if (readEndpoint(home)?.token !== endpoint.token) this.restoreEndpoint(endpoint);
  }

  /** Without its record, the service could be neither reached nor replaced. */
  private restoreEndpoint(endpoint: Endpoint): void {
    try {
      writeEndpoint(this.settings.home, endpoint);
    } catch (error) {
      this.events.note(`Could not restore the control endpoint's record: ${messageOf(error)}`);
    }
  }
}
