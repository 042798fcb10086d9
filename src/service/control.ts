import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../domain/errors.js";
import { packagePath } from "../system/paths.js";
import { callSupervisor, isRunning, readStatus } from "./control-client.js";
import { DetachedSupervisor } from "./detached-supervisor.js";
import { lockPath, logPath, readEndpoint } from "./home.js";
import type { Durations, Status, SupervisorSettings, TemporalTarget } from "./protocol.js";
import { telemetrySettings } from "./telemetry-settings.js";
import { poll } from "./waiting.js";

export type { TemporalTarget };

const DEFAULT_DURATIONS: Durations = {
  idleMs: 10 * 60_000,
  startMs: 60_000,
  hangMs: 120_000,
  graceMs: 4000,
};
const STOP_TIMEOUT_MS = 30_000;
const EXIT_TIMEOUT_MS = 2000;

export interface Service {
  temporal: TemporalTarget;
  pids: { supervisor: number; worker?: number; temporal?: number };
  /** Why other users of the machine can reach its Temporal. */
  exposure?: string | undefined;
  /** Whether Temporal and the worker both answered just now. */
  ready: boolean;
  /**
   * Adds to the run's variables, in memory only, and returns once the worker has them. Values that
   * the run has already stay, if `replace` is false.
   */
  provideVariables(
    run: string,
    variables: Record<string, string>,
    options?: { replace: boolean },
  ): Promise<void>;
}

export interface StartOptions {
  /** Told of anything slow, such as fetching Temporal. */
  onNotice?: (text: string) => void;
  workerEntry?: string;
  durations?: Partial<Durations>;
}

/** The home's service, ready or not. Starts nothing. */
export async function findService(home: string): Promise<Service | undefined> {
  const status = await readStatus(home);
  return status && status.state !== "stopping" ? serviceOf(home, status) : undefined;
}

/** The home's service once it is ready, started if need be. A `persistent` one never idles out. */
export async function ensureService(
  home: string,
  options: StartOptions & { persistent?: boolean } = {},
): Promise<Service> {
  const persistent = options.persistent ?? false;
  let status = await readStatus(home, persistent);
  if (status?.workerEntry && !existsSync(status.workerEntry)) {
    options.onNotice?.("Pawl has moved since its service started, so the service starts anew.");
    await stopService(home);
    status = undefined;
  }
  if (status?.state === "ready") return serviceOf(home, status);

  let settings = status ? undefined : await settingsFor(home, persistent, options);
  let spawned: DetachedSupervisor | undefined;
  const step = async (): Promise<Status | undefined> => {
    status = await readStatus(home, persistent);
    if (spawned?.failure) throw startError(home, spawned.failure);
    const contending = spawned !== undefined && !spawned.ended;
    if (status === undefined && !contending) {
      settings ??= await settingsFor(home, persistent, options);
      spawned = new DetachedSupervisor(settings);
    }
    // A contender that was left behind could take over after a stop, so it must lose first.
    const settled = !contending || spawned?.pid === status?.pids.supervisor;
    return status?.state === "ready" && settled ? status : undefined;
  };

  // Longer than a child gets, so that the error can say what became of the child.
  const patienceMs = 1.5 * (options.durations?.startMs ?? DEFAULT_DURATIONS.startMs);
  try {
    const ready = await poll(step, AbortSignal.timeout(Math.ceil(patienceMs)));
    if (ready) return serviceOf(home, ready);
    throw startError(home, status?.problem ?? unresponsive(home));
  } finally {
    spawned?.release();
  }
}

/** Makes this process the supervisor, until a signal or `stopService` ends it. */
export async function runServiceInForeground(
  home: string,
  options: StartOptions & { onReady?: (service: Service) => Promise<void> } = {},
): Promise<void> {
  const { supervise } = await import("./supervisor.js");
  const settings = await settingsFor(home, true, options);
  const ended = new AbortController();
  const callerFailed = new AbortController();
  const announce = async (): Promise<void> => {
    const ready = await poll(async () => {
      const service = await findService(home);
      return service?.ready && service;
    }, ended.signal);
    if (ready) await options.onReady?.(ready);
  };

  const supervised = await supervise(settings, {
    onLocked: () => void announce().catch((error: unknown) => callerFailed.abort(error)),
    signal: callerFailed.signal,
  })
    .catch((error: unknown) => {
      throw error instanceof InputError ? error : startError(home, messageOf(error));
    })
    .finally(() => ended.abort());
  callerFailed.signal.throwIfAborted();
  if (!supervised) {
    throw new InputError(`The service of ${home} is already up. Run \`pawl down\` first.`);
  }
}

/** Returns once the service's processes are gone, or false if none was up. */
export async function stopService(home: string): Promise<boolean> {
  if (!existsSync(lockPath(home))) return false;
  const { tryLock } = await import("./lock.js");

  let supervisor: number | undefined;
  const gone = await poll(async () => {
    // The lock also shows a supervisor that does not answer yet, or no longer does.
    const lock = tryLock(home);
    lock?.release();
    if (lock) return true;

    const pid = readEndpoint(home)?.pid;
    // Once one has been asked, a different one is a later start, and is left alone.
    if (supervisor !== undefined) return pid !== undefined && pid !== supervisor;
    await callSupervisor(home, { type: "stop" }).then(
      () => {
        supervisor = pid;
      },
      () => undefined,
    );
    return false;
  }, AbortSignal.timeout(STOP_TIMEOUT_MS));
  if (!gone) throw new Error(`The service did not stop. ${unresponsive(home)}`);

  const pid = supervisor;
  if (pid === undefined) return false;
  // A supervisor in the foreground may be part of a program that goes on.
  await poll(() => !isRunning(pid), AbortSignal.timeout(EXIT_TIMEOUT_MS));
  return true;
}

function serviceOf(home: string, { temporal, pids, state, exposure }: Status): Service {
  return {
    temporal,
    pids,
    exposure,
    ready: state === "ready",
    async provideVariables(run, variables, { replace } = { replace: true }): Promise<void> {
      await callSupervisor(home, { type: "variables", run, variables, replace }).catch(
        (error: unknown) => {
          throw new Error(`Could not reach the service of ${home}: ${messageOf(error)}`);
        },
      );
    },
  };
}

async function settingsFor(
  home: string,
  persistent: boolean,
  { onNotice, workerEntry, durations }: StartOptions,
): Promise<SupervisorSettings> {
  // The worker reads these, and would fail on bad ones with no more than a line in its log.
  telemetrySettings();
  const { obtainTemporal } = await import("./temporal-binary.js");
  return {
    home: resolve(home),
    temporal: await obtainTemporal(onNotice),
    workerEntry: resolve(workerEntry ?? packagePath("dist/src/workers/main.js")),
    persistent,
    durations: { ...DEFAULT_DURATIONS, ...durations },
  };
}

function unresponsive(home: string): string {
  const pid = readEndpoint(home)?.pid;
  const advice = pid !== undefined && isRunning(pid) ? ` It is process ${pid}.` : "";
  return `The supervisor does not answer.${advice}`;
}

function startError(home: string, cause: string): Error {
  return new Error(`The service did not start. ${cause}\nSee ${logPath(home, "supervisor")}`);
}
