import { parseArgs } from "node:util";
import { z } from "zod";
import { startSimulatedModels } from "./server.js";

const USAGE = "Usage: serve.js [--port N] [--idle-exit SECONDS] [--latency MS]";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const optionsSchema = z.object({
  port: z.coerce.number().int().min(0).max(65_535).default(0),
  "idle-exit": z.coerce
    .number()
    .positive()
    .max(LONGEST_TIMER_MS / 1000)
    .optional(),
  latency: z.coerce.number().min(0).max(LONGEST_TIMER_MS).default(0),
});

function readOptions(): z.output<typeof optionsSchema> {
  const valued = { type: "string" } as const;
  try {
    const options = { port: valued, "idle-exit": valued, latency: valued };
    return optionsSchema.parse(parseArgs({ options }).values);
  } catch (error) {
    return fail(2, `${error instanceof z.ZodError ? z.prettifyError(error) : error}\n${USAGE}`);
  }
}

function fail(exitCode: number, message: string): never {
  console.error(message);
  process.exit(exitCode);
}

const { port, latency, "idle-exit": idleSeconds } = readOptions();
let idleTimer: NodeJS.Timeout | undefined;

const server = await startSimulatedModels({
  port,
  latencyMs: latency,
  onRequest: () => idleTimer?.refresh(),
}).catch((error: unknown) => fail(1, `The simulated models did not start. ${error}`));

if (idleSeconds !== undefined) {
  // A request that is waiting out its latency is not idleness.
  idleTimer = setTimeout(server.close, Math.min(idleSeconds * 1000 + latency, LONGEST_TIMER_MS));
}
console.log(JSON.stringify({ port: server.port }));
