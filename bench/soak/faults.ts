import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { seedFrom } from "../../src/domain/hash.js";
import { Engine } from "../../src/sandbox/docker/engine.js";
import type { Deployment } from "../cluster/deployment.js";
import type { Mishap, ScriptedServer } from "../cluster/scripted-server.js";
import type { WorkerProcess } from "../cluster/worker.js";
import { until } from "../support.js";

/** Past the 6 s for which Temporal waits for a heartbeat. */
const FROZEN_MS = 9000;
/** A reply that left the server this soon before a fault may not have been stored yet. */
const IN_TRANSIT_MS = 250;
const BURST = 3;

/** Each kind comes once before any comes again, so a short run meets them all. */
const CYCLE = [
  "killed worker",
  "429",
  "killed Temporal",
  "500",
  "restarted database",
  "cut stream",
  "frozen worker",
  "restarted Docker",
  "killed worker",
  "429",
  "500",
  "cut stream",
] as const;
type Kind = (typeof CYCLE)[number];

export type Fault = { kind: Kind; callsInFlight: number };

export class Saboteur {
  readonly faults: Fault[] = [];

  constructor(
    private readonly deployment: Deployment,
    private readonly server: ScriptedServer,
    private readonly seed: number,
    private readonly occupyDocker: () => Promise<void>,
  ) {}

  draw(...key: (string | number)[]): number {
    return seedFrom(this.seed, ...key) / 2 ** 31;
  }

  /** Causes the next fault, and resolves when what it hit is back. */
  async strike(): Promise<void> {
    const number = this.faults.length;
    const kind = CYCLE[number % CYCLE.length] as Kind;
    if (kind === "restarted Docker") await this.occupyDocker();
    const fault = { kind, callsInFlight: this.server.inFlight(IN_TRANSIT_MS) };
    this.faults.push(fault);
    const { deployment } = this;
    // The first worker is never killed, so its memory shows the whole run.
    const pick = (workers: WorkerProcess[]): WorkerProcess =>
      workers[Math.floor(this.draw("victim", number) * workers.length)] as WorkerProcess;

    switch (kind) {
      case "killed worker": {
        const worker = pick(deployment.workers.slice(1));
        await worker.stop("SIGKILL");
        return worker.start();
      }
      case "frozen worker": {
        const worker = pick(deployment.workers);
        worker.signal("SIGSTOP");
        await sleep(FROZEN_MS);
        return worker.signal("SIGCONT");
      }
      case "killed Temporal": {
        const pid = z.number().parse(deployment.temporal.pid);
        process.kill(pid, "SIGKILL");
        await until(() => deployment.temporal.pid !== pid);
        return deployment.untilTemporalAnswers();
      }
      case "restarted database":
        return deployment.postgres.restart();
      case "restarted Docker":
        return restartDocker();
      default: {
        const mishaps: Mishap[] = kind === "cut stream" ? ["cut"] : Array(BURST).fill(Number(kind));
        fault.callsInFlight = Number(kind === "cut stream");
        this.server.mishaps.push(...mishaps);
      }
    }
  }
}

/** The private engine of scripts/docker-engine.sh, which starts it again. */
async function restartDocker(): Promise<void> {
  const file = z.string().parse(process.env.PAWL_TEST_ENGINE_PID);
  const read = async (): Promise<number> => Number(await readFile(file, "utf8").catch(() => ""));
  const pid = await read();
  process.kill(z.int().positive().parse(pid), "SIGTERM");
  await until(async () => ![0, pid].includes(await read()));
  const engine = await Engine.fromEnvironment();
  await until(async () => (await engine.trouble()) === undefined);
}
