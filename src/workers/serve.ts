import { setTimeout as sleep } from "node:timers/promises";
import { NativeConnection, Worker } from "@temporalio/worker";
import { stopOrphanedWork } from "../activities/handover.js";
import { createActivities } from "../activities/index.js";
import { ModelQueues } from "../activities/model-queue.js";
import type { Dependencies } from "../activities/run-context.js";
import { queueFor, type WorkerRole } from "../domain/queues.js";
import { WORKFLOW_BUGS } from "../domain/workflow.js";
import type { TemporalAccess } from "../service/shared.js";
import { tendBallast } from "../system/disk.js";
import { packagePath } from "../system/paths.js";
import { RunClock, TICK_MS } from "./clock.js";
import { HEARTBEAT_MS, superviseActivity } from "./supervision.js";
import { log, measureWorker } from "./telemetry.js";

/** Above what all runs ask for together. Each run bounds its own episodes. */
export const AMPLE_SLOTS = 4096;
const CACHED_WORKFLOWS = 50;

export type Duties = Omit<Dependencies, "models"> & {
  temporal: TemporalAccess;
  roles: readonly WorkerRole[];
  /** Episodes and other heavy steps at once. */
  slots: number;
  stopRequested: Promise<unknown>;
  onReady?: () => void;
  /** Told every second whether any run is at work. */
  onActivity?: (busy: boolean) => void;
};

/** Works on the roles' task queues until a stop is requested. */
export async function serve(duties: Duties): Promise<void> {
  const { store, temporal, roles, stopRequested } = duties;
  const connection = await NativeConnection.connect({
    ...temporal.security,
    address: temporal.address,
  });
  const activities = createActivities({ ...duties, models: new ModelQueues(store.modelSlots) });
  const createWorker = (role: WorkerRole): Promise<Worker> =>
    Worker.create({
      connection,
      namespace: temporal.namespace,
      taskQueue: queueFor(role, temporal.taskQueue),
      ...(role !== "episodes" && {
        workflowBundle: { codePath: packagePath("dist/workflows.js") },
        workflowFailureErrorTypes: { "*": WORKFLOW_BUGS },
      }),
      activities,
      interceptors: { activity: [(context) => superviseActivity(context, store)] },
      maxConcurrentActivityTaskExecutions: role === "episodes" ? duties.slots : AMPLE_SLOTS,
      maxCachedWorkflows: CACHED_WORKFLOWS,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
      stickyQueueScheduleToStartTimeout: "1 second",
      shutdownGraceTime: 0,
    });

  let isStopping = false;
  const stop = stopRequested.then(() => {
    isStopping = true;
    stopOrphanedWork();
  });
  const warn = (error: unknown): void => log.warn({ err: error });

  /** A worker for workflows takes memory and time to start, and many homes never need QA's. */
  const serveQa = async (): Promise<void> => {
    while (!isStopping && !(await store.runs.hasOpen("qa").catch(warn))) await sleep(TICK_MS / 4);
    if (!isStopping) await (await createWorker("qa")).runUntil(stop);
  };
  const keepTime = async (clock = new RunClock(store)): Promise<void> => {
    while (!isStopping) {
      measureWorker();
      await tendBallast(duties.home).catch(warn);
      if (roles.includes("orchestration")) await clock.tick().then(duties.onActivity, warn);
      await sleep(TICK_MS);
    }
  };

  const workers = await Promise.all(roles.filter((role) => role !== "qa").map(createWorker));
  void keepTime();
  log.info({ roles, slots: duties.slots, taskQueue: temporal.taskQueue }, "Worker ready");
  duties.onReady?.();
  await Promise.all([
    ...workers.map((worker) => worker.runUntil(stop)),
    roles.includes("qa") && serveQa(),
  ]);
  await connection.close();
}
