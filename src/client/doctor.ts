import { type Config, modelRoles } from "../domain/config.js";
import { messageOf } from "../domain/errors.js";
import { pathsOf } from "../domain/harness.js";
import { firstFew } from "../domain/lists.js";
import { sandboxSettingsSchema } from "../domain/sandbox-settings.js";
import type { Task } from "../domain/task.js";
import { checkContext, checkToolCall } from "../models/checks.js";
import { createSandboxProvider, resolveSandboxKind } from "../sandbox/providers.js";
import { requireTemporal } from "../service/shared.js";
import { locateTemporal } from "../service/temporal-binary.js";
import type { ClientContext } from "./context.js";
import { openGrader } from "./grader-inputs.js";
import { openHarness } from "./harnesses.js";
import { checkAgent, checkModel, connectModel, requireExecutor } from "./preflight.js";
import { findBackend } from "./service.js";
import { loadSuite } from "./suite.js";

const DEFAULT_CONTEXT_TOKENS = 8000;
const NAMED_FILES = 10;
const PROBE_SECONDS = 30;

export type Check = { name: string; ok: boolean; detail: string };
export type Diagnosis = { ok: boolean; checks: Check[] };

const EMPTY_TASK: Task = {
  id: "doctor",
  family: "doctor",
  instruction: "",
  environment: { kind: "files" },
  variables: {},
  agent: {},
  verifier: { timeoutSeconds: PROBE_SECONDS, variables: {} },
  solution: { variables: {} },
  files: { environment: [], tests: [], solution: [] },
};

/** Tries each part of the set-up for real. Without a configuration, it tries the machine alone. */
export async function doctor(
  context: ClientContext,
  readConfig: (() => Promise<Config>) | undefined,
  contextTokens = DEFAULT_CONTEXT_TOKENS,
): Promise<Diagnosis> {
  const checks: Check[] = [];
  const check = async (
    name: string,
    test: () => Promise<string | Omit<Check, "name">>,
  ): Promise<boolean> => {
    const result = await test().catch((error: unknown) => ({
      ok: false,
      detail: messageOf(error).replace(`${name}: `, ""),
    }));
    const outcome = typeof result === "string" ? { ok: true, detail: result } : result;
    checks.push({ name, ...outcome });
    return outcome.ok;
  };

  let config: Config | undefined;
  const hasStore = await check(
    "home",
    async () =>
      `${context.home} (runs${context.store.isShared ? " in PostgreSQL" : ""}: ${(await context.store.runs.list()).length})`,
  );
  if (!hasStore) return { ok: false, checks };
  await check("temporal", async () => {
    const shared = context.store.isShared && (await findBackend(context));
    if (shared) {
      await requireTemporal(shared.temporal);
      return `${shared.temporal.address}, namespace ${shared.temporal.namespace}`;
    }
    const found = await locateTemporal();
    return found
      ? `${found.location} (from ${found.source})`
      : "it will be fetched when first needed";
  });
  await check("service", async () => {
    const backend = await findBackend(context);
    if (!backend) return "down; it starts when a command needs it";
    if (backend.local) return backend.local.exposure ? `up. ${backend.local.exposure}` : "up";
    const workers = await context.store.deployment.workers();
    const obstacle = backend.obstacleTo("evolution") ?? backend.obstacleTo("qa");
    return obstacle
      ? { ok: false, detail: `it needs ${obstacle}` }
      : `workers up: ${workers.length}`;
  });
  await check("configuration", async () => {
    config = await readConfig?.();
    return config ? "valid" : "no pawl.yaml here; `pawl init` writes one";
  });
  await check("sandbox", () => trySandbox(context, config));
  if (config) await checkProject(context, config, contextTokens, check);
  return { ok: checks.every(({ ok }) => ok), checks };
}

async function checkProject(
  context: ClientContext,
  config: Config,
  contextTokens: number,
  check: (name: string, test: () => Promise<string | Omit<Check, "name">>) => Promise<boolean>,
): Promise<void> {
  await check("tasks", async () => {
    const { tasks, rejected } = await loadSuite(config);
    const detail = `${tasks.length} load and ${rejected.length} do not; \`pawl tasks check\` also runs them`;
    return { ok: tasks.length > 0, detail };
  });
  await check("harness", async () => describeHarness(context, config));
  if (config.grader) {
    await check("grader files", async () => {
      const { anchors = [], locked = [] } = (await openGrader(config, "use")) ?? {};
      return `valid, with ${anchors.length} anchors and ${locked.length} locked outputs`;
    });
  }
  for (const [role, settings] of modelRoles(config)) {
    const answers = await check(role, async () => {
      await checkModel(context, role, settings);
      return `${settings.model} answers`;
    });
    if (!answers || role === "grader" || role === "judge") continue;
    if (role === "executor" && config.executor?.agent !== "builtin") {
      await check("agent", () => tryAgent(context, config));
    }
    const model = await connectModel(context, role, settings);
    await check(`${role} tool call`, () => checkToolCall(model));
    await check(`${role} context`, () => checkContext(model, contextTokens));
  }
}

async function describeHarness(context: ClientContext, config: Config): Promise<string> {
  const paths = pathsOf((await openHarness(context, config)).files);
  const hint = paths.length > NAMED_FILES ? "; `pawl preview` lists them" : "";
  return firstFew(paths, NAMED_FILES) + hint || "none";
}

async function tryAgent(context: ClientContext, config: Config): Promise<string> {
  const harnesses = [(await openHarness({ ...context, emit: () => {} }, config)).files];
  const executor = await requireExecutor(context, config, harnesses);
  const kind = await resolveSandboxKind(config.sandbox, context.environment);
  const trial = { kind, task: EMPTY_TASK, harnesses };
  const { cautions } = await checkAgent(context, { ...config, executor }, trial);
  return cautions.join("\n") || "it runs in the sandbox, and the harness reaches the model";
}

async function trySandbox(
  { home, environment }: ClientContext,
  config: Config | undefined,
): Promise<Omit<Check, "name">> {
  const settings = config?.sandbox ?? sandboxSettingsSchema.parse({});
  const kind = await resolveSandboxKind(settings, environment);
  const provider = await createSandboxProvider({
    kind,
    settings,
    home,
    hidden: [home],
    environment,
  });
  const sandbox = await provider.open(EMPTY_TASK, { variables: {}, network: false });
  try {
    const { output, exitCode } = await sandbox.run(
      "python3 --version || echo no python3",
      PROBE_SECONDS,
    );
    const toolchain = output.trim().split("\n").at(-1);
    const detail = [`${kind}, with ${toolchain}`, ...(await provider.describeLimits())].join("\n");
    return { ok: exitCode === 0, detail };
  } finally {
    await sandbox.close();
  }
}
