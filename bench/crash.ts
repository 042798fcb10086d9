/**
 * Runs the demo twice with one seed: once undisturbed, and once under `kill -9` at random points
 * and an outage of the models. Exits with 1 if the results differ or a call was bought twice.
 */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { z } from "zod";
import { startSimulatedModels } from "../examples/demo/server.js";
import type { ConfigInput, Pawl, RunStatus, ServiceInfo } from "../src/client/index.js";
import { seedFrom } from "../src/domain/hash.js";
import { packagePath } from "../src/system/paths.js";
import {
  type JsonServer,
  median,
  rounded,
  run,
  serveJson,
  until,
  withScratchHome,
} from "./support.js";

const MODEL_LATENCY_MS = 40;
/** A reply that left the server this soon before a kill may not have been stored yet. */
const IN_TRANSIT_MS = 250;
const VICTIMS = [
  ["worker"],
  ["temporal"],
  ["worker", "temporal"],
  ["supervisor", "worker", "temporal"],
] as const;

const { values: flags } = parseArgs({
  options: {
    json: { type: "boolean" },
    kills: { type: "string", default: "20" },
    outage: { type: "string", default: "60" },
    protocol: { type: "string", default: "paper" },
    seed: { type: "string", default: "42" },
  },
});
const settings = z
  .object({
    kills: z.coerce.number(),
    outage: z.coerce.number(),
    seed: z.coerce.number(),
    protocol: z.enum(["paper", "adaptive"]),
  })
  .parse(flags);
const draw = (...key: (string | number)[]): number => seedFrom(settings.seed, ...key) / 2 ** 31;

type Call = { key: string; began: number; ended: number };
type Kill = {
  victims: string;
  phase: string;
  at: number;
  secondsToModelCall: number;
  secondsToNewEpisode: number;
};

/** Stands before the simulated models and keeps the server's own count. */
class CountingServer {
  readonly calls: Call[] = [];
  private listener: JsonServer | undefined;

  constructor(private readonly upstream: string) {}

  async open(): Promise<string> {
    this.listener = await serveJson((body) => this.forward(body), this.listener?.port);
    return this.listener.baseUrl;
  }

  close(): void {
    this.listener?.close();
  }

  private async forward(body: string): Promise<string> {
    const { model, seed, tools } = JSON.parse(body);
    const call = { key: `${model} ${seed}`, began: Date.now(), ended: Infinity };
    if (tools) this.calls.push(call);
    const reply = await (
      await fetch(`${this.upstream}/chat/completions`, { method: "POST", body })
    ).text();
    call.ended = Date.now();
    return reply;
  }
}

async function begunEpisodes(pawl: Pawl): Promise<number> {
  const status = (await pawl.list()).at(-1);
  if (!status || status.result || status.error)
    throw new Error("The run ended before its faults did.");
  return status.spent.episodes;
}

async function killAndRecover(pawl: Pawl, server: CountingServer, number: number): Promise<Kill> {
  const victims = VICTIMS[number % VICTIMS.length] ?? [];
  const { home, pids }: ServiceInfo = await pawl.up();
  await sleep(300 * draw("delay", number));
  const phase = (await pawl.list()).at(-1)?.phase ?? "";
  const at = Date.now();
  for (const victim of victims) process.kill(z.number().parse(pids[victim]), "SIGKILL");

  await run(process.execPath, [packagePath("dist/src/cli/main.js"), "up"], {
    env: { ...process.env, PAWL_HOME: home },
  });
  // Counted from after `up`, so that work which was already under way proves nothing.
  const [calls, episodes] = [server.calls.length, await begunEpisodes(pawl)];
  await until(() => server.calls.length > calls);
  const secondsToModelCall = rounded((Date.now() - at) / 1000);
  await until(async () => (await begunEpisodes(pawl)) > episodes);
  const secondsToNewEpisode = rounded((Date.now() - at) / 1000);
  return { victims: victims.join("+"), phase, at, secondsToModelCall, secondsToNewEpisode };
}

async function cutOff(
  pawl: Pawl,
  id: string,
  server: CountingServer,
): Promise<{ at: number; status: string }> {
  const at = Date.now();
  server.close();
  await sleep(settings.outage * 1000);
  const { state, waitingFor } = await pawl.status(id);
  await server.open();
  return { at, status: `${state}: ${waitingFor?.reason}` };
}

function outcomeOf({ history, result, spent, outcomes }: RunStatus<"evolution">): unknown {
  return { history, outcomes, episodes: spent.episodes, result: { ...result, earlierTestUses: 0 } };
}

const report = await withScratchHome(async (pawl, root) => {
  await run(process.execPath, [packagePath("dist/examples/demo/write-suite.js"), root]);
  const models = await startSimulatedModels({ latencyMs: MODEL_LATENCY_MS });
  const configFor = (baseUrl: string): ConfigInput => ({
    tasks: join(root, "tasks"),
    harness: join(root, "harness"),
    executor: { model: "openai-compatible/simulated-executor", baseUrl },
    optimizer: { model: "openai-compatible/simulated-optimizer", baseUrl },
    sandbox: "bubblewrap",
    protocol: settings.protocol,
    selfEvolution: settings.protocol === "adaptive",
    rounds: 2,
    seed: settings.seed,
  });
  const [calm, stormy] = [new CountingServer(models.baseUrl), new CountingServer(models.baseUrl)];
  const expected = await (await pawl.run(configFor(await calm.open()))).wait();

  const disturbed = await pawl.run(configFor(await stormy.open()));
  const reach = 0.85 * expected.spent.episodes;
  const points = Array.from({ length: settings.kills }, (_, n) => reach * draw("point", n)).sort(
    (a, b) => a - b,
  );
  const kills: Kill[] = [];
  let outage: Awaited<ReturnType<typeof cutOff>> | undefined;
  for (const [number, point] of points.entries()) {
    await until(async () => (await begunEpisodes(pawl)) >= point);
    if (number === settings.kills >> 1 && settings.outage > 0)
      outage = await cutOff(pawl, disturbed.id, stormy);
    kills.push(await killAndRecover(pawl, stormy, number));
  }
  const actual = await disturbed.wait();
  for (const server of [calm, stormy, models]) await server.close();

  const lastOfItsKey = new Map(stormy.calls.map((call) => [call.key, call]));
  const repeated = stormy.calls.filter((call) => lastOfItsKey.get(call.key) !== call);
  const faults = [...kills, ...(outage ? [outage] : [])];
  const wasInFlight = ({ began, ended }: Call): boolean =>
    faults.some(({ at }) => began <= at + IN_TRANSIT_MS && ended >= at - IN_TRANSIT_MS);
  const recoveries = kills.map(({ secondsToNewEpisode }) => secondsToNewEpisode);
  return {
    models: "simulated",
    sameResult: isDeepStrictEqual(outcomeOf(actual), outcomeOf(expected)),
    episodes: actual.spent.episodes,
    undisturbedCalls: calm.calls.length,
    disturbedCalls: stormy.calls.length,
    repeatedCalls: repeated.length,
    repeatedButNotInFlight: repeated.filter((call) => !wasInFlight(call)).length,
    secondsToNewEpisode: { median: rounded(median(recoveries)), longest: Math.max(...recoveries) },
    statusDuringOutage: outage?.status,
    kills: kills.map(({ at: _, ...kill }) => kill),
  };
});

if (flags.json) console.log(JSON.stringify(report, null, 2));
else {
  const { kills, ...summary } = report;
  console.table(kills);
  console.log(summary);
}
const accountedFor = report.disturbedCalls - report.repeatedCalls === report.undisturbedCalls;
process.exitCode = report.sameResult && accountedFor && report.repeatedButNotInFlight === 0 ? 0 : 1;
