import pLimit, { type LimitFunction } from "p-limit";
import type { EpisodeKey, GradingPlan } from "../domain/episode.js";
import type { FileTree } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { hashValue } from "../domain/hash.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { RunSpec, RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import type { BenchOptions } from "../grading/task-bench.js";
import { Lineage } from "../harness/lineage.js";
import { type Harness, loadHarness } from "../harness/load.js";
import { MACHINE_VARIABLES } from "../models/keys.js";
import type { Model } from "../models/model.js";
import { createModel } from "../models/providers.js";
import { createSandboxProvider } from "../sandbox/providers.js";
import type { SandboxProvider } from "../sandbox/sandbox.js";
import type { Episode, EpisodeIdentity } from "../store/episodes.js";
import type { Role } from "../store/ledger.js";
import { ServedModels } from "../store/served-models.js";
import type { Store } from "../store/store.js";
import { TrainingView } from "../store/training-view.js";
import { type Environment, pickVariables } from "../system/environment.js";
import { CallsInFlight } from "./calls-in-flight.js";
import type { ModelQueues } from "./model-queue.js";

const ID_LENGTH = 16;
const CACHED_ITEMS = 64;
const IDLE_MS = 600_000;

export type Dependencies = {
  home: string;
  store: Store;
  models: ModelQueues;
  /** A run's keys and allowed variables, which live only in memory. Nothing, if one is missing. */
  variablesFor(run: string, names: readonly string[]): Readonly<Record<string, string>> | undefined;
};

/** What an executor's episode is to do, and how it is graded. */
export type Problem = { task: Task; plan: GradingPlan; uploads?: Record<string, FileTree> };

/** What a worker keeps in memory about one run. All of it can be made again from the store. */
export class RunContext {
  /** Holds the run's `concurrency` across its parallel workflows. */
  readonly withSlot: LimitFunction;
  readonly callsInFlight = new CallsInFlight();
  readonly served: ServedModels;
  readonly training: TrainingView;
  readonly lineage = new Lineage((hash) => this.cached(`files ${hash}`, () => this.files(hash)));
  private readonly cache = new Map<string, Promise<unknown>>();

  private constructor(
    readonly id: string,
    readonly spec: RunSpec,
    readonly tasks: readonly RunTask[],
    readonly dependencies: Dependencies,
  ) {
    this.withSlot = pLimit(spec.config.concurrency);
    this.served = new ServedModels(dependencies.store.diagnoses, id);
    this.training = new TrainingView(dependencies.store, id, tasks);
  }

  static async load(id: string, dependencies: Dependencies): Promise<RunContext> {
    const { runs } = dependencies.store;
    return new RunContext(id, await runs.spec(id), await runs.tasks(id), dependencies);
  }

  get store(): Store {
    return this.dependencies.store;
  }

  get variables(): Readonly<Record<string, string>> | undefined {
    const { variables: names } = this.spec;
    const variables = pickVariables(names, this.handedVariables);
    return names.every((name) => name in variables) ? variables : undefined;
  }

  private get handedVariables(): Environment {
    const { variables, qa } = this.spec;
    return this.dependencies.variablesFor(qa?.subject ?? this.id, variables) ?? {};
  }

  /** `seedKey` leaves out the run's name, so that two runs with one seed draw the same samples. */
  identify(role: Role, key: EpisodeKey): { identity: EpisodeIdentity; seedKey: string } {
    const { config } = this.spec;
    const { purpose, harness, task, repeat } = key;
    const roles = { ...config, analyst: config.optimizer, ...config.grader };
    const model = roles[role === "grader" ? "model" : role] || undefined;
    const taskHash = this.tasks[task]?.hash ?? null;
    const seedKey = hashValue([config.seed, purpose, harness, taskHash, model?.model, repeat]);
    const id = hashValue([this.id, role, purpose, harness, task, repeat]).slice(0, ID_LENGTH);
    return { identity: { id, run: this.id, role, purpose, harness, task, repeat }, seedKey };
  }

  executorEpisode(key: EpisodeKey): Promise<Episode | undefined> {
    return this.store.episodes.findByKey(this.identify("executor", key).identity);
  }

  async problem(position: number): Promise<Problem> {
    const task = this.tasks[position];
    if (!task) throw new Error(`Run ${this.id} has no task ${position}.`);
    return { task: await this.store.content.getTask(task.hash), plan: task.grading };
  }

  files(hash: string): Promise<HarnessFiles> {
    return this.store.content.getHarness(hash);
  }

  harness(hash: string): Promise<Harness> {
    return this.cached(hash, async () => loadHarness(await this.files(hash)));
  }

  /** The run's keys, and the proxy and cloud identity that its user's shell had, or else this worker's. */
  get modelEnvironment(): Environment {
    return { ...pickVariables(MACHINE_VARIABLES, process.env), ...this.handedVariables };
  }

  model(settings: ModelSettings): Promise<Model> {
    const environment = this.modelEnvironment;
    return this.cached(JSON.stringify([settings, environment]), async () =>
      createModel(settings, environment),
    );
  }

  async benchOptions(signal: AbortSignal): Promise<BenchOptions> {
    const settings = this.spec.config.sandbox;
    const allowedVariables = pickVariables(settings.allowEnv, this.variables ?? {});
    return { provider: await this.sandboxes(), settings, allowedVariables, signal };
  }

  private sandboxes(): Promise<SandboxProvider> {
    const { sandbox: kind, config, hidden, docker } = this.spec;
    const { home } = this.dependencies;
    // The engine that the run was started beside is on another machine.
    const environment = this.store.isShared ? process.env : docker;
    return this.cached("sandboxes", async () => {
      const provider = await createSandboxProvider({
        kind,
        settings: config.sandbox,
        home,
        hidden,
        environment,
      });
      await provider.reap();
      return provider;
    });
  }

  private cached<T>(key: string, make: () => Promise<T>): Promise<T> {
    const made = (this.cache.get(key) as Promise<T> | undefined) ?? make();
    // A map keeps its order of insertion, so its first key is the one that was used longest ago.
    this.cache.delete(key);
    this.cache.set(key, made);
    if (this.cache.size > CACHED_ITEMS) this.cache.delete(this.cache.keys().next().value ?? "");
    made.catch(() => this.cache.delete(key));
    return made;
  }
}

type Kept = { context: Promise<RunContext>; createdAt: number; usedAt: number };

export class RunContexts {
  private readonly kept = new Map<string, Kept>();

  constructor(private readonly dependencies: Dependencies) {}

  async get(run: string): Promise<RunContext> {
    const createdAt = await this.dependencies.store.runs.createdAt(run);
    const known = this.kept.get(run);
    const context = known?.createdAt === createdAt ? known.context : this.load(run);
    this.kept.set(run, { context, createdAt, usedAt: Date.now() });
    return context;
  }

  /** Only one worker sees a run end, so the others let its context lapse. */
  private load(run: string): Promise<RunContext> {
    for (const [other, kept] of this.kept) {
      const dropIfIdle = ({ withSlot }: RunContext): void => {
        if (withSlot.activeCount === 0 && Date.now() - kept.usedAt > IDLE_MS) this.forget(other);
      };
      kept.context.then(dropIfIdle, () => {});
    }
    const context = RunContext.load(run, this.dependencies);
    context.catch(() => this.forget(run));
    return context;
  }

  forget(run: string): void {
    this.kept.delete(run);
  }
}
