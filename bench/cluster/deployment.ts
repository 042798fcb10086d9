/** The arrangement of docker-compose.yml as processes, but for Temporal, which runs on SQLite here. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Pawl } from "../../src/client/index.js";
import { createHome, logPath } from "../../src/service/home.js";
import { LogFile } from "../../src/service/log-file.js";
import { obtainTemporal } from "../../src/service/temporal-binary.js";
import { type TemporalServer, temporalServer } from "../../src/service/temporal-server.js";
import type { Environment } from "../../src/system/environment.js";
import { until } from "../support.js";
import { Postgres } from "./postgres.js";
import { WorkerProcess } from "./worker.js";

const DURATIONS = { idleMs: Infinity, startMs: 120_000, hangMs: 120_000, graceMs: 1000 };

export class Deployment {
  readonly workers: WorkerProcess[] = [];
  readonly environment: Environment;
  readonly pawl: Pawl;

  private constructor(
    readonly root: string,
    readonly postgres: Postgres,
    readonly temporal: TemporalServer,
  ) {
    this.environment = {
      ...process.env,
      PAWL_HOME: join(root, "client"),
      PAWL_DATABASE_URL: postgres.url,
      TEMPORAL_ADDRESS: temporal.target.address,
      TEMPORAL_NAMESPACE: temporal.target.namespace,
      TEMPORAL_CONFIG_FILE: join(root, "no-profiles.toml"),
    };
    this.pawl = new Pawl({ home: join(root, "client"), environment: this.environment });
  }

  static async start(): Promise<Deployment> {
    const root = await mkdtemp(join(tmpdir(), "pawl-cluster-"));
    const home = join(root, "temporal");
    createHome(home);
    const settings = { home, temporal: await obtainTemporal(), durations: DURATIONS };
    const temporal = await temporalServer(settings, new LogFile(logPath(home, "supervisor")));
    void temporal.run();
    const deployment = new Deployment(root, await Postgres.start(), temporal);
    await deployment.untilTemporalAnswers();
    return deployment;
  }

  untilTemporalAnswers(): Promise<void> {
    return until(async () => (await this.temporal.problem()) === undefined);
  }

  async addWorker(args: readonly string[], variables: Environment = {}): Promise<WorkerProcess> {
    const home = join(this.root, `worker-${this.workers.length + 1}`);
    const worker = new WorkerProcess(home, args, { ...this.environment, ...variables });
    this.workers.push(worker);
    await worker.start();
    return worker;
  }

  async stop({ keepFiles = false } = {}): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.stop("SIGKILL")));
    await this.pawl.close();
    await Promise.all([this.temporal.stop(), this.postgres.stop()]);
    if (!keepFiles) await rm(this.root, { recursive: true, force: true });
  }
}
