import { dirname, resolve } from "node:path";
import type { Trajectory } from "../atif/export.js";
import type { Config, ConfigInput } from "../domain/config.js";
import type { Perturbation, ReplayReport } from "../domain/diagnosis.js";
import type { ResumeRequest } from "../domain/workflow.js";
import { runServiceInForeground, type Service, stopService } from "../service/control.js";
import { openStore, type Store } from "../store/store.js";
import { defaultHome } from "../system/paths.js";
import type { WorkerOptions } from "../workers/shared.js";
import type { BuildOptions } from "./build.js";
import type { ClientContext, PawlEvent } from "./context.js";
import type { Deleted } from "./deletion.js";
import type { DemoOptions } from "./demo.js";
import type { Design } from "./designs.js";
import type { Diagnosed, RunAudit } from "./diagnose.js";
import type { Diagnosis } from "./doctor.js";
import { type EpisodeDetail, type EpisodeList, listEpisodes, readEpisode } from "./episodes.js";
import type { ExperimentOptions } from "./experiment.js";
import type { ExperimentStatus } from "./experiment-table.js";
import type { Exported, ExportOptions } from "./export.js";
import { type Findings, readFindings } from "./findings.js";
import type { Graders } from "./graders.js";
import type { Initialized, InitOptions } from "./init.js";
import type { AblateOptions, CompareOptions, EvalOptions, WatchOptions } from "./measure.js";
import type { MineOptions } from "./mining.js";
import type { OptimizerAction, Review, VersionReport } from "./oversight.js";
import type { Preview, PreviewOptions } from "./preview.js";
import { backendOf, carryAllOn, requireLocal, wake } from "./service.js";
import { listRuns, queryStatus, type RunStatus, type WaitOptions, waitForRun } from "./status.js";
import type { TaskCheck } from "./suite.js";
import type { Imported } from "./trajectories.js";
import type { Views } from "./views/index.js";

const DEMO_EXPERIMENT_ROUNDS = 2;
const SHARED_HAS_WORKERS = "A shared store is served by `pawl worker`.";

/** The path of a `pawl.yaml`, or its settings, with paths relative to the working directory. */
export type ConfigSource = string | ConfigInput;

export type BuildSource = string | Omit<ConfigInput, "tasks">;

export type PawlOptions = {
  /** Defaults to `PAWL_HOME`, or else `~/.pawl`. */
  home?: string | undefined;
  /** Where keys are read from. Defaults to this process's environment. */
  environment?: ClientContext["environment"] | undefined;
  onEvent?: ((event: PawlEvent) => void) | undefined;
};

export type StartOptions = { id?: string | undefined };

export type StartedRun<Kind extends RunStatus["kind"]> = {
  id: string;
  wait(options?: WaitOptions): Promise<RunStatus<Kind>>;
};

export type StartedExperiment = {
  id: string;
  wait(options?: WaitOptions): Promise<ExperimentStatus>;
};

export type ServiceInfo = Pick<Service, "temporal" | "pids" | "exposure"> & { home: string };

/**
 * Pawl as a library. Bad input rejects with an `InputError`. Modules that only some methods need
 * are loaded by those methods, which keeps `status` and `list` quick.
 */
export class Pawl {
  private readonly context: ClientContext;
  private store: Store | undefined;

  constructor({ home, environment = process.env, onEvent = (): void => {} }: PawlOptions = {}) {
    const path = resolve(home ?? defaultHome());
    const open = (): Store => {
      this.store ??= openStore(path, environment.PAWL_DATABASE_URL);
      return this.store;
    };
    this.context = {
      home: path,
      environment,
      emit: onEvent,
      get store(): Store {
        return open();
      },
    };
  }

  /** Starts evolving a harness. */
  async run(source: ConfigSource, { id }: StartOptions = {}): Promise<StartedRun<"evolution">> {
    const config = await readConfig(source);
    const { openHarness } = await import("./harnesses.js");
    const { startRun } = await import("./start.js");
    const { files, ruleOrder } = await openHarness(this.context, config);
    return this.started(
      await startRun(this.context, {
        id,
        config,
        kind: "evolution",
        harnesses: [files],
        ruleOrder,
      }),
    );
  }

  /** Starts running one harness on all the tasks. */
  async eval(source: ConfigSource, options: EvalOptions = {}): Promise<StartedRun<"eval">> {
    const { startEval } = await import("./measure.js");
    return this.started(await startEval(this.context, await readConfig(source), options));
  }

  /** Starts comparing two harnesses, each a folder or a git ref. */
  async compare(
    source: ConfigSource,
    baseline: string,
    candidate: string,
    options: CompareOptions = {},
  ): Promise<StartedRun<"compare">> {
    const config = await readConfig(source);
    const sides = { baseline, candidate, tracked: config.harness ?? directoryOf(source) };
    const { startCompare } = await import("./measure.js");
    return this.started(await startCompare(this.context, config, sides, options));
  }

  /** What the agent gets from a harness, or how two differ to it. It calls no model. */
  async preview(source?: ConfigSource, options: PreviewOptions = {}): Promise<Preview> {
    const config = source === undefined ? undefined : await readConfig(source);
    const tracked = config?.harness ?? directoryOf(source);
    return (await import("./preview.js")).preview(this.context, config, tracked, options);
  }

  /** Starts comparing a harness with itself less one part, for each rule, skill, tool and hook. */
  async ablate(source: ConfigSource, options: AblateOptions = {}): Promise<StartedRun<"ablate">> {
    const { startAblation } = await import("./measure.js");
    return this.started(await startAblation(this.context, await readConfig(source), options));
  }

  /** Starts developing a git repository to the specification in a file. */
  async build(
    specification: string,
    source: BuildSource,
    options: BuildOptions = {},
  ): Promise<StartedRun<"build">> {
    requireLocal(this.context, "A build writes to a repository on this machine.");
    // A build has no tasks. Its repository takes their place, as what no sandbox may see.
    const tasks = resolve(options.repository ?? ".");
    const { loadConfig } = await import("./config.js");
    const config =
      typeof source === "string"
        ? await loadConfig(source, { tasks })
        : await readConfig({ tasks, ...source });
    const { startBuild } = await import("./build.js");
    return this.started(await startBuild(this.context, specification, config, options));
  }

  /** Has QA run a harness on all the tasks in each period, until it is cancelled. */
  async watch(source: ConfigSource, options: WatchOptions = {}): Promise<StartedRun<"qa">> {
    const { startWatch } = await import("./measure.js");
    return this.started(await startWatch(this.context, await readConfig(source), options));
  }

  /** The ledger of a run's QA, checked against its hashes. */
  findings(id: string): Promise<Findings> {
    return readFindings(this.context, id, (qa) => this.status(qa));
  }

  /** Starts the bundled example. Given the id of an earlier one, it goes on with that. */
  async demo(options: DemoOptions = {}): Promise<StartedRun<"evolution">> {
    return (await import("./demo.js")).onDemo(
      this.context,
      options,
      (config, id) => this.run(config, { id }),
      (id, waiting) => this.started<"evolution">(id).wait(waiting),
    );
  }

  /** Starts a run for each cell of a design and each seed. */
  async experiment(
    source: ConfigSource,
    design: string | Design,
    options: ExperimentOptions = {},
  ): Promise<StartedExperiment> {
    const base = { config: await readConfig(source), directory: directoryOf(source) };
    const { startExperiment } = await import("./experiment.js");
    const id = await startExperiment(this.context, design, base, options);
    return {
      id,
      wait: (waiting): Promise<ExperimentStatus> => this.waitForExperiment(id, waiting),
    };
  }

  async demoExperiment(
    design: string | Design,
    options: ExperimentOptions = {},
  ): Promise<StartedExperiment> {
    return (await import("./demo.js")).onDemo(
      this.context,
      { rounds: DEMO_EXPERIMENT_ROUNDS, ...options },
      (config, id) => this.experiment(config, design, { ...options, id }),
      (id, waiting) => this.waitForExperiment(id, waiting),
    );
  }

  /** An experiment's runs, in their order. None, if the id names no experiment. */
  runsOf(experiment: string): Promise<{ id: string; cell: string; ended: boolean }[]> {
    return this.context.store.runs.ofExperiment(experiment);
  }

  async experimentStatus(id: string): Promise<ExperimentStatus> {
    return (await import("./experiment-table.js")).experimentStatus(this.context, id);
  }

  async waitForExperiment(id: string, options: WaitOptions = {}): Promise<ExperimentStatus> {
    return (await import("./experiment-table.js")).waitForExperiment(this.context, id, options);
  }

  status(id: string): Promise<RunStatus> {
    return queryStatus(this.context, id);
  }

  /** Resolves when the run ends, or pauses at a budget or for want of a working key. */
  wait(id: string, options: WaitOptions = {}): Promise<RunStatus> {
    return waitForRun(this.context, id, options);
  }

  list(): Promise<RunStatus[]> {
    return listRuns(this.context);
  }

  async pause(id: string): Promise<RunStatus> {
    return (await import("./steer.js")).pauseRun(this.context, id);
  }

  /** The run takes this environment's keys. With `keepKeys`, it takes only those that it lacks. */
  async resume(
    id: string,
    changes: ResumeRequest = {},
    { keepKeys = false } = {},
  ): Promise<RunStatus> {
    return (await import("./steer.js")).resumeRun(this.context, id, changes, { keepKeys });
  }

  async cancel(id: string): Promise<RunStatus> {
    return (await import("./steer.js")).cancelRun(this.context, id);
  }

  /** Writes the run's best harness so far. In Pawl's own layout, those are the bytes that were scored. */
  async export(id: string, to: string, options: ExportOptions = {}): Promise<Exported> {
    return (await import("./export.js")).exportHarness(this.context, id, to, options);
  }

  async optimizerVersions(run: string): Promise<VersionReport[]> {
    return (await import("./oversight.js")).listVersions(this.context, run);
  }

  async optimizerActions(run: string): Promise<OptimizerAction[]> {
    return (await import("./oversight.js")).listActions(this.context, run);
  }

  /** Adopts the version of the optimizer's harness that awaits approval. */
  async approve(run: string, { version }: Review = {}): Promise<VersionReport> {
    const { reviewVersion } = await import("./oversight.js");
    return reviewVersion(this.context, run, { approve: true, version });
  }

  async decline(run: string, review: Review = {}): Promise<VersionReport> {
    const { reviewVersion } = await import("./oversight.js");
    return reviewVersion(this.context, run, { ...review, approve: false });
  }

  episodes(run: string): Promise<EpisodeList> {
    return listEpisodes(this.context, run);
  }

  episode(id: string): Promise<EpisodeDetail> {
    return readEpisode(this.context, id);
  }

  /** Runs an episode's steps again in fresh sandboxes, and grades them. No model is called. */
  async replay(
    episode: string,
    { repeats }: { repeats?: number | undefined } = {},
  ): Promise<ReplayReport> {
    return (await import("./diagnose.js")).replay(this.context, episode, { repeats });
  }

  async perturb(
    episode: string,
    { step, command, repeats }: Perturbation & { repeats?: number | undefined },
  ): Promise<ReplayReport> {
    return (await import("./diagnose.js")).replay(this.context, episode, {
      repeats,
      perturbation: { step, command },
    });
  }

  async minimize(episode: string): Promise<Diagnosed> {
    return (await import("./diagnose.js")).investigate(this.context, episode, "minimize");
  }

  /** Minimizes a failure, and perturbs its steps to find the one that caused it. */
  async attribute(episode: string): Promise<Diagnosed> {
    return (await import("./diagnose.js")).investigate(this.context, episode, "attribute");
  }

  async audit(run: string): Promise<RunAudit> {
    return (await import("./diagnose.js")).auditRun(this.context, run);
  }

  /** Runs as the dashboard and the report show them. */
  async views(): Promise<Views> {
    return new (await import("./views/index.js")).Views(this.context);
  }

  /** An episode as an ATIF document. */
  async trajectory(episode: string): Promise<Trajectory> {
    return (await import("./trajectories.js")).exportTrajectory(this.context, episode);
  }

  /** Stores an ATIF file as an episode. A configuration, if given, supplies the sandbox's settings. */
  async import(
    file: string,
    options: {
      task?: string | undefined;
      taskId?: string | undefined;
      config?: ConfigSource | undefined;
    } = {},
  ): Promise<Imported> {
    const config = await configFor(options.task ?? file, options.config);
    return (await import("./trajectories.js")).importTrajectory(
      this.context,
      file,
      config,
      options,
    );
  }

  /** Admits tasks afresh. A configuration, if given, supplies the sandbox's settings. */
  async checkTasks(path: string, source?: ConfigSource): Promise<TaskCheck> {
    return (await import("./suite.js")).checkSuite(this.context, await configFor(path, source));
  }

  /** Starts making tasks of a repository's commits. A configuration may supply sandbox settings. */
  async mineTasks(
    repository: string,
    options: MineOptions,
    source?: ConfigSource,
  ): Promise<StartedRun<"mining">> {
    requireLocal(this.context, "Mining reads a repository on this machine.");
    const config = await configFor(options.to, source);
    const { startMining } = await import("./mining.js");
    return this.started(await startMining(this.context, repository, config, options));
  }

  /** Evolves, measures, labels for and exports graders. */
  async graders(): Promise<Graders> {
    const { Graders } = await import("./graders.js");
    return new Graders(this.context, readConfig, (id) => this.started(id));
  }

  async doctor(
    source?: ConfigSource,
    options: { contextTokens?: number | undefined } = {},
  ): Promise<Diagnosis> {
    const read = source === undefined ? undefined : (): Promise<Config> => readConfig(source);
    return (await import("./doctor.js")).doctor(this.context, read, options.contextTokens);
  }

  async init(file = "pawl.yaml", options: InitOptions = {}): Promise<Initialized> {
    return (await import("./init.js")).init(file, options, this.context.environment);
  }

  /** Starts the local service. A persistent one stays up while idle. Unfinished runs carry on. */
  async up({ persistent = true } = {}): Promise<ServiceInfo> {
    requireLocal(this.context, SHARED_HAS_WORKERS);
    return this.describe((await wake(this.context, { persistent })).local as Service);
  }

  /** Runs the local service in this process's group, and resolves when it has stopped. */
  async serve(onReady: (service: ServiceInfo) => void = (): void => {}): Promise<void> {
    requireLocal(this.context, SHARED_HAS_WORKERS);
    return runServiceInForeground(this.context.home, {
      onNotice: (text) => this.context.emit({ kind: "notice", text }),
      onReady: async (service) => {
        await carryAllOn(this.context, backendOf(service));
        onReady(this.describe(service));
      },
    });
  }

  /** Makes this process a worker of a shared deployment, until SIGINT or SIGTERM. */
  async work(options: WorkerOptions = {}): Promise<void> {
    const { home, environment } = this.context;
    return (await import("../workers/shared.js")).joinDeployment(home, environment, options);
  }

  /** Serves runs and the optimizer's seat over MCP, on standard input and output. */
  async mcp(): Promise<void> {
    return (await import("./mcp.js")).serveMcp(this.context);
  }

  /** Stops the local service. Resolves to whether it was up. */
  down(): Promise<boolean> {
    return stopService(this.context.home);
  }

  /** Deletes runs or experiments that have ended, with their QA, and reclaims their space. */
  async delete(ids: readonly string[]): Promise<Deleted> {
    return (await import("./deletion.js")).deleteRuns(this.context, ids);
  }

  /** Copies the home's runs, finished or not, to a new folder. They go on meanwhile. */
  async backup(folder: string): Promise<{ runs: number }> {
    return (await import("./backup.js")).backUp(this.context, folder);
  }

  /** Fills a home that has no runs from a backup. */
  async restore(folder: string): Promise<{ runs: number }> {
    return (await import("./backup.js")).restore(this.context, folder, () => this.close());
  }

  /** Closes the store. Runs and the service go on. */
  async close(): Promise<void> {
    await this.store?.close();
    this.store = undefined;
  }

  private describe({ temporal, pids, exposure }: Service): ServiceInfo {
    return { home: this.context.home, temporal, pids, exposure };
  }

  private started<Kind extends RunStatus["kind"]>(id: string): StartedRun<Kind> {
    return {
      id,
      wait: (options): Promise<RunStatus<Kind>> =>
        this.wait(id, options) as Promise<RunStatus<Kind>>,
    };
  }
}

async function readConfig(source: ConfigSource): Promise<Config> {
  const { loadConfig, parseConfig } = await import("./config.js");
  return typeof source === "string" ? loadConfig(source) : parseConfig(source, process.cwd());
}

function directoryOf(source: ConfigSource | undefined): string {
  return resolve(typeof source === "string" ? dirname(source) : ".");
}

async function configFor(path: string, source: ConfigSource | undefined): Promise<Config> {
  const tasks = resolve(path);
  return { ...(await readConfig(source ?? { tasks })), tasks };
}
