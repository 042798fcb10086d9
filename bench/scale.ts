/** How many episodes one worker holds, how throughput grows with workers, and what an episode costs. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { writeAnswerTasks } from "./cluster/answer-tasks.js";
import { Deployment } from "./cluster/deployment.js";
import { historyLengths } from "./cluster/histories.js";
import { ScriptedServer } from "./cluster/scripted-server.js";
import { cpuSeconds, residentMb } from "./cluster/usage.js";
import type { WorkerProcess } from "./cluster/worker.js";
import { rounded, run, until } from "./support.js";

const TASKS = 4;
const WIDE = 256;
const SLOTS = 4;
const LATENCY_MS = { wide: 45_000, steady: 2500 };
const WARM_UP_MS = 8000;
const WINDOW_MS = 40_000;

const { json } = parseArgs({ options: { json: { type: "boolean" } } }).values;
const server = new ScriptedServer((model) => LATENCY_MS[model as keyof typeof LATENCY_MS]);
await server.listen();
const deployment = await Deployment.start();
const { pawl, postgres, temporal } = deployment;
const tasks = await writeAnswerTasks(join(deployment.root, "tasks"), TASKS);

function addEpisodeWorker(slots: number): Promise<WorkerProcess> {
  return deployment.addWorker(["--roles", "episodes", "--slots", String(slots)]);
}

async function evaluate(
  id: keyof typeof LATENCY_MS,
  concurrency: number,
  episodes: number,
): Promise<void> {
  const config = {
    tasks,
    executor: server.settings(id),
    sandbox: "bubblewrap",
    concurrency,
  } as const;
  await pawl.eval(config, { id, repeats: episodes / TASKS });
}

async function availableMb(): Promise<number> {
  return Number((await run("free", ["--mebi"])).stdout.split("\n")[1]?.split(/\s+/).at(-1));
}

async function measureWidth(): Promise<object> {
  const worker = await addEpisodeWorker(WIDE);
  const [idleMb, freeMb] = [residentMb(worker.pid), await availableMb()];
  await evaluate("wide", WIDE, WIDE);
  await until(async () => server.mostAtOnce >= WIDE || (await finished("wide")) > 0);
  const [busyMb, takenMb] = [residentMb(worker.pid), freeMb - (await availableMb())];
  const waiting = await usage(() => sleep(10_000));
  const { outcomes } = await pawl.wait("wide");
  await worker.stop();
  return {
    atOnce: server.mostAtOnce,
    outcomes,
    workerMb: { idle: Math.round(idleMb), busy: Math.round(busyMb) },
    machineMbPerSlot: rounded(takenMb / WIDE),
    cpuMsPerWaitingSlotSecond: per(waiting, (WIDE * 10) / 1000),
  };
}

async function finished(id: string): Promise<number> {
  const [row] = await postgres.query<{ count: number }>(
    `select count(outcome)::int from episodes where run = '${id}'`,
  );
  return row?.count ?? 0;
}

type Usage = Record<"workers" | "sandboxes" | "temporal" | "postgres", number>;

/** CPU seconds of each part of the deployment during `work`. */
async function usage(work: () => Promise<unknown>): Promise<Usage> {
  const read = async (): Promise<Usage> => {
    const workers = deployment.workers.flatMap(({ pid }) => (pid ? cpuSeconds(pid) : []));
    const postmaster = await postgres.pid();
    const backends = await postgres.query<{ pid: number }>(
      "select pid from pg_stat_activity where pid <> pg_backend_pid()",
    );
    return {
      workers: workers.reduce((sum, { own }) => sum + own, 0),
      sandboxes: workers.reduce((sum, { children }) => sum + children, 0),
      temporal: cpuSeconds(temporal.pid ?? Number.NaN).own,
      postgres: backends.reduce(
        (sum, { pid }) => sum + cpuSeconds(pid).own,
        cpuSeconds(postmaster).children,
      ),
    };
  };
  const before = await read();
  await work();
  const after = await read();
  for (const part of Object.keys(after) as (keyof Usage)[]) after[part] -= before[part];
  return after;
}

function per(amounts: Usage, divisor: number): object {
  return Object.fromEntries(
    Object.entries(amounts).map(([part, value]) => [part, rounded(value / divisor, 2)]),
  );
}

/** By the server's count of calls, two to an episode, which moves in finer steps than outcomes. */
async function measureThroughput(): Promise<{ perMinute: number; cpuMsPerEpisode: object }> {
  await sleep(WARM_UP_MS);
  const calls = (): number => server.counts.get("steady")?.billed ?? 0;
  const [before, began] = [calls(), Date.now()];
  const used = await usage(() => sleep(WINDOW_MS));
  const episodes = (calls() - before) / 2;
  return {
    perMinute: rounded((60_000 * episodes) / (Date.now() - began)),
    cpuMsPerEpisode: per(used, episodes / 1000),
  };
}

try {
  await deployment.addWorker(["--roles", "orchestration"]);
  const width = await measureWidth();
  const events = (await historyLengths(temporal.target)).reduce((sum, length) => sum + length, 0);
  const [stored] = await postgres.query<{ bytes: number }>(
    "select (pg_total_relation_size('episodes') + pg_total_relation_size('journal'))::int as bytes",
  );

  await addEpisodeWorker(SLOTS);
  await evaluate("steady", 8 * SLOTS, 400);
  const one = await measureThroughput();
  for (let count = 1; count < 4; count++) await addEpisodeWorker(SLOTS);
  const four = await measureThroughput();
  const report = {
    models: "simulated",
    width,
    perEpisode: {
      historyEvents: rounded(events / WIDE),
      storeBytes: Math.round((stored?.bytes ?? 0) / WIDE),
    },
    oneWorker: one,
    fourWorkers: four,
    speedup: rounded(four.perMinute / one.perMinute, 2),
  };
  console.log(json ? JSON.stringify(report, null, 2) : report);
  await pawl.cancel("steady");
} finally {
  server.close();
  await deployment.stop();
}
