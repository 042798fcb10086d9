import { setTimeout as sleep } from "node:timers/promises";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { pino } from "pino";
import { createActivities } from "../activities/index.js";
import { qaTaskQueue } from "../domain/qa.js";
import { connectToSupervisor } from "../service/worker-link.js";
import { openStore } from "../store/store.js";
import { packagePath } from "../system/paths.js";
import { RunClock, TICK_MS } from "./clock.js";
import { HEARTBEAT_MS, superviseActivity } from "./supervision.js";

/** Each run bounds its own episodes; this only has to be above what all runs ask for together. */
const ACTIVITY_SLOTS = 4096;
const CACHED_WORKFLOWS = 200;

const log = pino();
Runtime.install({
  logger: new DefaultLogger("WARN", ({ message, meta }) => {
    const { error, ...rest } = meta ?? {};
    log.warn({ ...rest, err: error, taskToken: undefined }, message);
  }),
  shutdownSignals: [],
});

const link = await connectToSupervisor();
const store = openStore(link.home);
const connection = await NativeConnection.connect({ address: link.temporal.address });
const activities = createActivities({ home: link.home, store, variablesFor: link.variablesFor });
const createWorker = (taskQueue: string): Promise<Worker> =>
  Worker.create({
    connection,
    namespace: link.temporal.namespace,
    taskQueue,
    workflowBundle: { codePath: packagePath("dist/workflows.js") },
    activities,
    interceptors: { activity: [(context) => superviseActivity(context, store)] },
    maxConcurrentActivityTaskExecutions: ACTIVITY_SLOTS,
    maxCachedWorkflows: CACHED_WORKFLOWS,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    stickyQueueScheduleToStartTimeout: "1 second",
    shutdownGraceTime: 0,
  });

const worker = await createWorker(link.temporal.taskQueue);

/** A second worker takes memory and time to start, and many homes never need QA's. */
async function serveQa(): Promise<void> {
  let isStopping = false;
  const stop = link.stopRequested.then(() => {
    isStopping = true;
  });
  while (!isStopping && !(await store.runs.hasOpen("qa"))) await sleep(TICK_MS / 4);
  if (!isStopping) await (await createWorker(qaTaskQueue(link.temporal.taskQueue))).runUntil(stop);
}

const clock = new RunClock(store);
const ticking = setInterval(() => {
  clock.tick().then(link.reportActivity, (error: unknown) => log.warn({ err: error }));
}, TICK_MS);
link.ready();
await Promise.all([worker.runUntil(link.stopRequested), serveQa()]);
clearInterval(ticking);
await connection.close();
await store.close();
process.exit(0);
