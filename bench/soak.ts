/**
 * A long evolution with QA on three workers and PostgreSQL, under seeded faults, beside short
 * evaluations on Docker. Exits with 1 if anything was lost, counted twice, wrong or left behind.
 */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import type { RunStatus } from "../src/client/index.js";
import { writeAnswerTasks } from "./cluster/answer-tasks.js";
import { Deployment } from "./cluster/deployment.js";
import { historyLengths } from "./cluster/histories.js";
import { ScriptedServer } from "./cluster/scripted-server.js";
import { residentMb } from "./cluster/usage.js";
import { auditEpisodes, ledgerCalls, sandboxesLeft } from "./soak/audit.js";
import { Saboteur } from "./soak/faults.js";
import { median, rounded, until } from "./support.js";

const WORKERS = 3;
const SLOTS = 4;
const LATENCY_MS = { executor: 20, optimizer: 20, slow: 1500 };
const LIMITS = { memoryMb: 600, historyEvents: 10_000 };
/** The faults fall in this first part of the rounds, so the run cannot end before they do. */
const STORMY_SHARE = 0.95;

const whole = (fallback: number): z.ZodType<number> =>
  z.coerce.number().int().positive().default(fallback);
const valued = { type: "string" } as const;
const flags = {
  json: { type: "boolean" },
  rounds: valued,
  tasks: valued,
  faults: valued,
  seed: valued,
} as const;
const options = z
  .object({
    json: z.boolean().optional(),
    rounds: whole(60),
    tasks: whole(260),
    faults: whole(204),
    seed: whole(42),
  })
  .parse(parseArgs({ options: flags }).values);

const began = Date.now();
const server = new ScriptedServer((model) => LATENCY_MS[model as keyof typeof LATENCY_MS]);
await server.listen();
const deployment = await Deployment.start();
const { pawl, root, workers } = deployment;
const saboteur = new Saboteur(deployment, server, options.seed, occupyDocker);
const onDocker: string[] = [];
/** Each worker's, every few seconds. */
const memory: number[][] = Array.from({ length: WORKERS }, () => []);

async function startEvolution(): Promise<void> {
  for (let count = 0; count < WORKERS; count++)
    await deployment.addWorker(["--slots", String(SLOTS)]);
  await pawl.run(
    {
      tasks: await writeAnswerTasks(join(root, "tasks"), options.tasks),
      split: { train: 0.55, validation: 0.3, test: 0.15 },
      executor: server.settings("executor"),
      optimizer: server.settings("optimizer"),
      sandbox: "bubblewrap",
      searchEpisodes: options.rounds * options.tasks,
      selfEvolution: false,
      candidates: 2,
      rounds: options.rounds,
      concurrency: WORKERS * SLOTS,
      seed: options.seed,
    },
    { id: "soak" },
  );
}

/** Starts a few slow episodes on Docker, and resolves when one of them is waiting for its model. */
async function occupyDocker(): Promise<void> {
  const calls = (): number => server.counts.get("slow")?.distinct.size ?? 0;
  const { id } = await pawl.eval(
    {
      tasks: await writeAnswerTasks(join(root, "docker-tasks"), 2),
      executor: server.settings("slow"),
      sandbox: { kind: "docker", image: z.string().parse(process.env.PAWL_TEST_IMAGE) },
      seed: onDocker.length,
    },
    { repeats: 2 },
  );
  onDocker.push(id);
  const before = calls();
  await until(() => calls() > before);
}

function sampleMemory(): void {
  for (const [index, { pid }] of workers.entries()) {
    // A worker that has just been killed has no figure.
    const megabytes = pid && residentMb(pid);
    if (megabytes) memory[index]?.push(megabytes);
  }
}

/** Each fault falls due at a seeded share of a round, as far as the rounds so far let that be told. */
async function storm(): Promise<void> {
  const due = Array.from(
    { length: options.faults },
    (_, number) =>
      (STORMY_SHARE * options.rounds * (number + saboteur.draw("due", number))) / options.faults,
  );
  for (const point of due) {
    for (
      let status = await pawl.status("soak");
      !status.result && !status.error;
      status = await pawl.status("soak")
    ) {
      const { round, spent } = status;
      if (Math.max(round - 1, spent.episodes / options.tasks) >= point) break;
      await sleep(1000);
    }
    const { state, round, spent } = await pawl.status("soak");
    if (state === "completed" || state === "failed") return;
    await saboteur.strike();
    console.error(`Round ${round}, ${spent.episodes} episodes: ${saboteur.faults.at(-1)?.kind}`);
  }
}

async function summarize(
  soak: RunStatus,
  docker: readonly RunStatus[],
): Promise<{ holds: boolean; [figure: string]: unknown }> {
  const { faults } = saboteur;
  const counts = [...server.counts.values()];
  const billed = counts.reduce((sum, count) => sum + count.billed, 0);
  const repeated = billed - counts.reduce((sum, { distinct }) => sum + distinct.size, 0);
  const ledger = await ledgerCalls(deployment);
  const inFlight = faults.reduce((sum, { callsInFlight }) => sum + callsInFlight, 0);
  const audit = await auditEpisodes(deployment);
  const left = await sandboxesLeft(deployment);
  const longestHistory = Math.max(...(await historyLengths(deployment.temporal.target)));
  const peakMb = Math.round(Math.max(...memory.flat()));
  const [survivor = []] = memory;
  const fifth = Math.ceil(survivor.length / 5);
  const crashes = workers.reduce((sum, worker) => sum + worker.crashes, 0);
  const kinds = [...new Set(faults.map(({ kind }) => kind))];
  return {
    models: "simulated",
    minutes: rounded((Date.now() - began) / 60_000),
    rounds: soak.history.length - 1,
    ...audit,
    ofThemOnDocker: docker.reduce((sum, { spent }) => sum + spent.episodes, 0),
    qa: soak.qa && { closed: soak.qa.closed, unsettled: soak.qa.unsettled.length },
    faults: faults.length,
    byKind: Object.fromEntries(
      kinds.map((kind) => [kind, faults.filter((fault) => fault.kind === kind).length]),
    ),
    calls: {
      billed,
      refused: server.refused,
      repeated,
      repeatedPercent: rounded((100 * repeated) / billed, 2),
      ledger,
      inFlightAtFaults: inFlight,
    },
    sandboxesLeft: left,
    workerCrashes: crashes,
    memoryMb: {
      peak: peakMb,
      byFifthOfTheRun: [0, 1, 2, 3, 4].map((part) =>
        Math.round(median(survivor.slice(part * fifth, (part + 1) * fifth))),
      ),
    },
    longestHistory,
    holds:
      [soak, ...docker].every(({ state }) => state === "completed") &&
      faults.length === options.faults &&
      audit.lost + audit.countedTwice + audit.wrong + left === 0 &&
      Math.abs(billed - ledger) <= inFlight &&
      repeated <= Math.max(inFlight, billed / 100) &&
      peakMb < LIMITS.memoryMb &&
      longestHistory <= LIMITS.historyEvents,
  };
}

let holds = false;
const sampling = setInterval(sampleMemory, 2000);
try {
  await startEvolution();
  await storm();
  const soak = await pawl.wait("soak");
  const docker = await Promise.all(onDocker.map((id) => pawl.wait(id)));
  await pawl.wait("soak:qa");
  // QA's last look may begin just after the run has ended.
  await sleep(2000);
  await pawl.wait("soak:qa");
  const report = await summarize(soak, docker);
  holds = report.holds;
  console.log(options.json ? JSON.stringify(report, null, 2) : report);
} finally {
  clearInterval(sampling);
  server.close();
  await deployment.stop({ keepFiles: !holds });
  if (!holds) console.error(`The workers' logs are in ${root}.`);
}
process.exitCode = holds ? 0 : 1;
