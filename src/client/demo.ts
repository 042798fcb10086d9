import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { z } from "zod";
import type { ConfigInput } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { qaOf } from "../domain/qa.js";
import { runIdSchema } from "../domain/run.js";
import { packagePath } from "../system/paths.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { wake } from "./service.js";
import { newRunId } from "./start.js";
import { hasEnded, type RunStatus, type WaitOptions, waitForRun } from "./status.js";

/** About the same number of episodes under either. */
const DEMO_ROUNDS = { adaptive: 6, paper: 2 };
const IDLE_EXIT_SECONDS = 3600;
const SIMULATED_NOTE =
  "Both models were simulated. These figures show Pawl at work, and say nothing about any real model.";

export type DemoOptions = {
  id?: string | undefined;
  /** A real model for both roles, in place of the simulated ones. */
  model?: string | undefined;
  optimizerModel?: string | undefined;
  baseUrl?: string | undefined;
  apiKeyEnv?: string | undefined;
  toolCalls?: "native" | "text" | undefined;
  host?: ConfigInput["host"];
  protocol?: ConfigInput["protocol"];
  rounds?: number | undefined;
  seed?: number | undefined;
  concurrency?: number | undefined;
  sandbox?: "auto" | "docker" | "bubblewrap" | undefined;
};

type ExampleServer = { baseUrl: string; stop(): void };

function example(script: string): string {
  return packagePath("dist", "examples", "demo", script);
}

/** Serves the example's models from a process that outlives this one, as a detached run needs. */
async function serveExampleModels(port = 0): Promise<ExampleServer | undefined> {
  const options = ["--port", String(port), "--idle-exit", String(IDLE_EXIT_SECONDS)];
  const child = spawn(process.execPath, [example("serve.js"), ...options], {
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
    cwd: "/",
  });
  const lines = createInterface({ input: child.stdout });
  const [line] = await Promise.race([once(lines, "line"), once(lines, "close")]);
  child.stdout.destroy();
  child.unref();
  if (line === undefined) return undefined;
  const listening = z.object({ port: z.number() }).parse(JSON.parse(line));
  return { baseUrl: `http://127.0.0.1:${listening.port}/v1`, stop: () => void child.kill() };
}

/** Brings back the models of a demo that is under way, unless they are still there. */
async function reviveExampleModels(
  { store }: ClientContext,
  id: string,
): Promise<ExampleServer | undefined> {
  const { note, executor } = (await store.runs.spec(id)).config;
  if (note !== SIMULATED_NOTE || !executor.baseUrl) return undefined;
  return serveExampleModels(Number(new URL(executor.baseUrl).port));
}

type Begun<Status> = { id: string; wait(options?: WaitOptions): Promise<Status> };

/** Has `start` begin something on the bundled example, or goes on with what has that id. */
export async function onDemo<Status extends Pick<RunStatus, "state">>(
  context: ClientContext,
  options: DemoOptions,
  start: (config: ConfigInput, id: string) => Promise<unknown>,
  waitFor: (id: string, options?: WaitOptions) => Promise<Status>,
): Promise<Begun<Status>> {
  const { runs } = context.store;
  const id = parseWith(runIdSchema, options.id ?? newRunId("demo"), "id");
  const earlier = (await runs.has(id)) ? id : (await runs.ofExperiment(id))[0]?.id;
  const { config, server } = earlier
    ? { config: undefined, server: await reviveExampleModels(context, earlier) }
    : await prepareDemo(context, id, options);
  try {
    await (config ? start(config, id) : wake(context));
  } catch (error) {
    server?.stop();
    throw error;
  }
  const wait = async (waitOptions?: WaitOptions): Promise<Status> => {
    const status = await waitFor(id, waitOptions);
    if (!hasEnded(status) || !server) return status;
    // QA outlives its run, and its last rechecks still need the models.
    const ids = (await runs.ofExperiment(id)).map((run) => run.id);
    for (const qa of [id, ...ids].map(qaOf))
      if (await runs.has(qa)) await waitForRun(context, qa, { signal: waitOptions?.signal });
    server.stop();
    return waitFor(id);
  };
  return { id, wait };
}

async function prepareDemo(
  { home }: ClientContext,
  id: string,
  options: DemoOptions,
): Promise<{ config: ConfigInput; server: ExampleServer | undefined }> {
  const { model, optimizerModel, baseUrl, apiKeyEnv, toolCalls, seed, concurrency, sandbox, host } =
    options;
  if (!model && (optimizerModel || baseUrl || apiKeyEnv || toolCalls)) {
    throw new InputError("demo: the other model options need --model.");
  }
  const directory = join(home, "demo", id);
  await promisify(execFile)(process.execPath, [example("write-suite.js"), directory]);
  const suite = {
    tasks: join(directory, "tasks"),
    harness: join(directory, "harness"),
    rounds: options.rounds ?? DEMO_ROUNDS[options.protocol ?? "adaptive"],
    protocol: options.protocol,
    host,
    seed,
    concurrency,
    sandbox,
  };
  if (model) {
    const executor = { model, baseUrl, apiKeyEnv, toolCalls };
    const optimizer = { ...executor, model: optimizerModel ?? model };
    return {
      config: { ...suite, executor: { ...executor, maxTurns: 30 }, optimizer },
      server: undefined,
    };
  }
  const server = await serveExampleModels();
  if (!server) throw new Error("The example's model server did not start.");
  const role = (name: string): { model: string; baseUrl: string } => ({
    model: `openai-compatible/simulated-${name}`,
    baseUrl: server.baseUrl,
  });
  const models = { executor: role("executor"), optimizer: role("optimizer") };
  return { config: { ...suite, ...models, note: SIMULATED_NOTE }, server };
}
