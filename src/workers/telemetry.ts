import { DefaultLogger, Runtime } from "@temporalio/worker";
import { pino } from "pino";
import { z } from "zod";
import type { RunState } from "../store/runs.js";
import { parseWith } from "../system/validate.js";

const settingsSchema = z.object({
  PAWL_LOG_LEVEL: z.enum(["debug", "info", "warn", "error"]).default("info"),
  PAWL_METRICS_ADDRESS: z
    .string()
    .regex(/^([\d.]+|\[[\da-f:]+\]):\d{1,5}$/i, "expected IP:PORT")
    .optional(),
});

const RUN_GAUGES: Record<string, (state: RunState) => number> = {
  episodes: ({ spent }) => spent.episodes,
  model_calls: ({ spent }) => spent.modelCalls,
  tokens: ({ spent }) => spent.tokens,
  usd: ({ spent }) => spent.usd ?? Number.NaN,
  round: ({ progress }) => progress.round,
  paused: ({ pause }) => Number(pause !== undefined),
};

/** One JSON object a line, on standard output. */
export const log = pino();

/** Sets up logs and metrics. It must come before any other use of Temporal's worker package. */
export function installTelemetry(): void {
  const { PAWL_LOG_LEVEL, PAWL_METRICS_ADDRESS: bindAddress } = parseWith(
    settingsSchema,
    process.env,
    "the environment",
  );
  log.level = PAWL_LOG_LEVEL;
  Runtime.install({
    logger: new DefaultLogger("WARN", ({ message, meta }) => {
      const { error, ...rest } = meta ?? {};
      log.warn({ ...rest, err: error, taskToken: undefined }, message);
    }),
    telemetryOptions: {
      logging: { filter: { core: "WARN", other: "ERROR" }, forward: {} },
      ...(bindAddress && { metrics: { prometheus: { bindAddress } } }),
    },
    shutdownSignals: [],
  });
}

function setGauge(name: string, value: number, labels: Record<string, string> = {}): void {
  if (Number.isNaN(value)) return;
  Runtime.instance().metricMeter.createGauge(`pawl_${name}`, "float").set(value, labels);
}

export function measureRun(run: string, state: RunState): void {
  for (const [name, read] of Object.entries(RUN_GAUGES))
    setGauge(`run_${name}`, read(state), { run });
}

export function measureWorker(): void {
  setGauge("worker_memory_bytes", process.memoryUsage.rss());
}
