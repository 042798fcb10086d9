import { constants } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import { homedir } from "node:os";
import { type Config, executorSettingsSchema } from "../domain/config.js";
import { InputError, messageOf } from "../domain/errors.js";
import { type MiningSpec, miningOptionsSchema } from "../domain/mining.js";
import { runIdSchema } from "../domain/run.js";
import { ECOSYSTEMS } from "../mining/ecosystems/index.js";
import { findRepository, listCommits, type Range } from "../mining/history.js";
import { registryVariables } from "../mining/registry.js";
import { findTools } from "../mining/tools.js";
import { resolveSandboxKind } from "../sandbox/providers.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { specOf } from "./spec.js";
import { launch, newRunId, requireFreeId } from "./start.js";

/** Every run names an executor, though some never call it. */
export const NO_EXECUTOR = executorSettingsSchema.parse({ model: "openai-compatible/none" });

export type MineOptions = Range &
  Partial<Pick<MiningSpec, keyof typeof miningOptionsSchema.shape>> & {
    to: string;
    id?: string | undefined;
    /** The repository's name in ids and reports. By default, its folder's. */
    name?: string | undefined;
  };

/** Checks what mining needs, and starts it. `config.tasks` is the folder to fill. */
export async function startMining(
  context: ClientContext,
  path: string,
  config: Config,
  options: MineOptions,
): Promise<string> {
  const { store, environment } = context;
  const id = parseWith(runIdSchema, options.id ?? newRunId("mine"), "id");
  await requireFreeId(context, id);
  const settings = parseWith(miningOptionsSchema, options, "tasks mine");
  const found = await findRepository(path);
  const repository = { ...found, name: options.name?.trim() || found.name };
  const commits = await listCommits(repository.path, options);
  if (config.sandbox.kind === "docker") {
    throw new InputError(
      "sandbox: mining uses this machine's toolchains, and does not support Docker. Set it to auto or bubblewrap.",
    );
  }
  const sandbox = await resolveSandboxKind({ ...config.sandbox, kind: "bubblewrap" });
  const to = String(config.tasks);
  await requireWritable(to);

  const programs = new Set(ECOSYSTEMS.flatMap((ecosystem) => ecosystem.programs));
  const variables = new Set(ECOSYSTEMS.flatMap((each) => registryVariables(each, environment)));
  const harness = await store.content.putHarness({});
  const spec = specOf(context, {
    kind: "mining",
    mining: {
      ...settings,
      repository,
      to,
      history: { hash: await store.content.putJson(commits), commits: commits.length },
      tools: await findTools([...programs], environment),
      userHome: environment.HOME ?? homedir(),
    },
    config: {
      ...config,
      executor: NO_EXECUTOR,
      optimizer: undefined,
      grader: undefined,
      budget: {},
      note: undefined,
      planner: undefined,
      qa: false,
    },
    sandbox,
    harnesses: [harness],
    repeats: settings.repeats,
    variables: [...variables],
  });
  const progress = { round: 0, rounds: 0, phase: "evaluating", best: harness } as const;
  await launch(context, [{ id, spec, tasks: [], progress, checks: [] }]);
  return id;
}

async function requireWritable(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new InputError(`--to: ${folder} is no folder that can be written (${messageOf(error)})`);
  }
}
