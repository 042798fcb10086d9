import { homedir } from "node:os";
import { resolve } from "node:path";
import { Repository } from "../build/repository.js";
import { type BuildSpec, MAX_SPECIFICATION_CHARACTERS } from "../domain/build.js";
import { type Config, modelOf, plannerSettingsSchema, roundsSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { MiningSpec } from "../domain/mining.js";
import { runIdSchema } from "../domain/run.js";
import { shortHash } from "../domain/short-hash.js";
import { bareTask } from "../domain/task.js";
import { NO_CHANGES } from "../grading/changes.js";
import { ecosystemOf } from "../mining/ecosystems/index.js";
import { findRepository } from "../mining/history.js";
import { packageLinks } from "../mining/installed-files.js";
import { Installer } from "../mining/installer.js";
import { Rejection } from "../mining/rejection.js";
import { findTools } from "../mining/tools.js";
import { readInstallation } from "../sandbox/dependencies.js";
import { createSandboxProvider, resolveSandboxKind } from "../sandbox/providers.js";
import { GitError } from "../system/git.js";
import { Git } from "../system/git-objects.js";
import { readText } from "../system/text.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { openHarness } from "./harnesses.js";
import { hiddenPaths } from "./hidden-paths.js";
import { checkAgent, checkModels, requireExecutor, requirePrices } from "./preflight.js";
import { specOf } from "./spec.js";
import { launch, newRunId, requireFreeId } from "./start.js";

export type BuildOptions = {
  id?: string | undefined;
  /** By default, the one that holds the working directory. */
  repository?: string | undefined;
  /** The commit to start from. By default HEAD, or nothing in a repository without commits. */
  from?: string | undefined;
  /** A new branch. By default `pawl/ID`. */
  branch?: string | undefined;
  iterations?: number | undefined;
  harness?: string | undefined;
  /** Installs the first commit's dependencies, with a network. Text replaces the usual command. */
  install?: boolean | string | undefined;
};

/** Checks all that a build needs, cheapest first, and starts it. */
export async function startBuild(
  context: ClientContext,
  file: string,
  given: Config,
  options: BuildOptions,
): Promise<string> {
  const { store, environment } = context;
  const id = parseWith(runIdSchema, options.id ?? newRunId("build"), "id");
  await requireFreeId(context, id);
  const rounds = parseWith(roundsSchema, options.iterations ?? given.iterations, "iterations");
  const specification = await readSpecification(file);
  const found = await findRepository(options.repository ?? ".");
  const repository = new Repository(found.path, id);
  const branch = options.branch ?? `pawl/${id}`;
  const from = await requireStart(found.path, repository.ref, branch, options.from);
  if (options.install && !from) throw new InputError("--install needs a commit to read from.");
  const files = from ? await repository.files(from).catch(asInputError(found.path)) : [];

  const { files: harness, ruleOrder } = await openHarness(context, given, options.harness);
  const executor = await requireExecutor(context, given, [harness]);
  if (!modelOf(given, "qa"))
    throw new InputError("qa.model is missing from the configuration. QA writes a build's checks.");
  const borrowed = modelOf(given, "optimizer") ?? executor;
  const planner =
    given.planner ?? plannerSettingsSchema.strip().parse({ ...borrowed, maxTurns: undefined });
  const config = { ...given, executor, planner, optimizer: undefined, grader: undefined };
  requirePrices(config, config.budget);
  if (options.install && config.sandbox.kind === "docker")
    throw new InputError("--install needs bubblewrap. Under Docker, name an image that has them.");
  const settings = options.install
    ? { ...config.sandbox, kind: "bubblewrap" as const }
    : config.sandbox;
  const sandbox = await resolveSandboxKind(settings, environment);
  const checks = await checkModels(context, config);
  const trial = { kind: sandbox, task: bareTask("build", files), harnesses: [harness] };
  const { charges, cautions } = await checkAgent(context, config, trial);
  for (const charge of charges) checks.push(["executor", charge]);

  const installed =
    options.install && from
      ? await install(context, config, found, from, options.install)
      : undefined;
  const empty = { message: "Start\n", at: Date.now(), changes: NO_CHANGES };
  const base = from ?? (await repository.commit(empty)).commit;
  const problem = await repository.moveBranch(branch, base);
  if (problem) throw new InputError(`${found.path}: ${problem}`);

  const hash = await store.content.putHarness(harness);
  const spec = specOf(
    context,
    {
      kind: "build",
      config,
      sandbox,
      harnesses: [hash],
      ruleOrder,
      cautions,
      estimatedEpisodes: rounds,
      build: {
        specification: await store.content.putJson(specification),
        repository: found.path,
        branch,
        base,
        installed,
      },
    },
    [harness],
  );
  const text = `Starting ${id} in ${sandbox}: at most ${rounds} iterations on the branch ${branch}, from ${shortHash(base)}. Work that is not committed is left out.`;
  context.emit({ kind: "notice", text });
  const progress = { round: 0, rounds, phase: "verifying", best: hash } as const;
  await launch(context, [{ id, spec, tasks: [], progress, checks }]);
  return id;
}

async function readSpecification(file: string): Promise<string> {
  const text = (await readText(resolve(file))).trim();
  if (text === "") throw new InputError(`${file}: the specification is empty.`);
  if (text.length <= MAX_SPECIFICATION_CHARACTERS) return text;
  throw new InputError(
    `${file}: a specification is at most ${MAX_SPECIFICATION_CHARACTERS} characters.`,
  );
}

/** The commit to start from, if there is any, once the new names are known to be valid and free. */
async function requireStart(
  path: string,
  ref: string,
  branch: string,
  from: string | undefined,
): Promise<string | undefined> {
  const ask = (...args: string[]): Promise<string | undefined> =>
    new Git(path).text(...args).catch(() => undefined);
  const commitOf = (name: string): Promise<string | undefined> =>
    ask("rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
  for (const name of [`refs/heads/${branch}`, ref]) {
    if ((await ask("check-ref-format", name)) === undefined)
      throw new InputError(`git allows no ref named ${name}. Choose another --id or --branch.`);
    if (await commitOf(name))
      throw new InputError(`${path}: ${name} exists. Choose another --id or --branch.`);
  }
  const commit = await commitOf(from ?? "HEAD");
  if (from && !commit) throw new InputError(`${path}: it has no commit named "${from}".`);
  return commit;
}

/** Only the user's own commit is installed from, so no model chooses what gets the network. */
async function install(
  context: ClientContext,
  config: Config,
  repository: MiningSpec["repository"],
  commit: string,
  command: true | string,
): Promise<BuildSpec["installed"]> {
  const { home, environment, store } = context;
  const git = new Git(repository.gitDirectory);
  const end = await git.tree(commit);
  const ecosystem = ecosystemOf([...end.keys()], end);
  if (!ecosystem)
    throw new InputError("--install: there is no Python, Go, Java, Rust or JavaScript code yet.");
  context.emit({ kind: "notice", text: `Installing the ${ecosystem.language} dependencies.` });
  const tools = await findTools([...ecosystem.programs], environment);
  const setup = command === true ? undefined : command;
  const userHome = environment.HOME ?? homedir();
  const { sandbox: settings } = config;
  const hidden = hiddenPaths(home, config);
  const provider = await createSandboxProvider({
    kind: "bubblewrap",
    settings,
    home,
    hidden,
    environment,
  });
  const manifests = [...end.values()].filter(({ path }) => ecosystem.manifest.test(path));
  const dependencies = await new Installer({ repository, tools, setup, userHome }, git)
    .ensure(
      { ecosystem, end, manifests },
      { provider, settings, allowedVariables: {}, registryVariables: environment },
    )
    .catch(asInputError("--install"));
  const links = await packageLinks(readInstallation(dependencies).directory);
  return {
    dependencies,
    variables: ecosystem.variables,
    packages: await store.content.putTree(links),
  };
}

function asInputError(where: string): (error: unknown) => never {
  return (error) => {
    const isTheUsers = error instanceof GitError || error instanceof Rejection;
    throw isTheUsers ? new InputError(`${where}: ${error.message}`) : error;
  };
}
