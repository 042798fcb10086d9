import { setTimeout as sleep } from "node:timers/promises";
import type { BuildResult } from "../domain/build.js";
import type { Outcome } from "../domain/comparison.js";
import type { Budget } from "../domain/config.js";
import type { GraderReport, GraderStatus } from "../domain/grader.js";
import type { MiningResult } from "../domain/mining.js";
import type { OptimizerVersion } from "../domain/optimizer-version.js";
import type {
  AblateResult,
  CompareResult,
  Conclusion,
  EvalResult,
  EvolutionResult,
  Pause,
  Progress,
  Round,
  RunSpec,
  Spend,
} from "../domain/run.js";
import type { RejectedTask } from "../domain/task.js";
import { GraderRecords } from "../store/graders.js";
import type { LedgerLine } from "../store/ledger.js";
import { ServedModels } from "../store/served-models.js";
import type { Wait } from "../store/waits.js";
import { type BuildStatus, buildStatus } from "./build-status.js";
import type { ClientContext } from "./context.js";
import { type QaSummary, summarizeQa } from "./findings.js";
import { miningStatus } from "./mining-status.js";
import { type Projection, project } from "./projection.js";
import { type Backend, findBackend, wake, workflowOf } from "./service.js";

const POLL_MS = 100;
/** The whole status costs far more to read than the run's state, so it is read this often at most. */
const PROGRESS_MS = 1000;

type Results = {
  evolution: EvolutionResult & { diff: string };
  eval: EvalResult;
  compare: CompareResult;
  ablate: AblateResult;
  import: { episode: string };
  mining: MiningResult;
  grader: GraderReport;
  build: BuildResult;
  /** QA never completes. */
  qa: never;
};

type Common = Progress & {
  id: string;
  state: "running" | "paused" | "waiting" | "completed" | "cancelled" | "failed";
  spent: Spend;
  /** What it will have spent at its end, going by the episodes that have finished. */
  projected: Projection | undefined;
  budget: Budget;
  ledger: LedgerLine[];
  outcomes: Record<Outcome, number>;
  estimatedEpisodes: number;
  models: { executor: string; optimizer: string | undefined };
  history: Round[];
  /** Of the optimizer's own harness. */
  versions: OptimizerVersion[];
  /** Absent when the tasks' tests do the grading. */
  grader: GraderStatus | undefined;
  rejected: RejectedTask[];
  qa: QaSummary | undefined;
  build: BuildStatus | undefined;
  note: string | undefined;
  /** What to know when reading its result, such as a change that cannot arrive. */
  cautions: string[];
  pause: Pause | undefined;
  /** `since` is absent when the service is down, as nothing saw it go. */
  waitingFor: { reason: string; since?: number } | undefined;
  error: string | undefined;
};

export type RunStatus<Kind extends keyof Results = keyof Results> = {
  [K in Kind]: Common & { kind: K; result: Results[K] | undefined };
}[Kind];

export type WaitOptions = {
  onProgress?: ((status: RunStatus) => void) | undefined;
  /** Stops the waiting, not the run. */
  signal?: AbortSignal | undefined;
};

/** Asks the workflow where it is. The store has the rest, and all of it when no worker answers. */
export async function queryStatus(context: ClientContext, id: string): Promise<RunStatus> {
  const backend = await findBackend(context);
  const stored = await readStatus(context, id, backend);
  if (!backend || backend.obstacleTo(stored.kind) || hasEnded(stored)) return stored;
  const live = await (await workflowOf(backend, id)).query().catch(() => undefined);
  if (!live?.stuck) return { ...stored, ...live?.progress };
  const reason = `its workflow, whose next step keeps failing; see the ${backend.local ? `logs in ${context.home}` : "workers' logs"}`;
  return { ...stored, state: "waiting", waitingFor: { reason } };
}

export async function storedStatus(context: ClientContext, id: string): Promise<RunStatus> {
  return readStatus(context, id, await findBackend(context));
}

export async function listRuns(context: ClientContext): Promise<RunStatus[]> {
  const backend = await findBackend(context);
  const runs = await context.store.runs.list();
  return Promise.all(runs.map(({ id }) => readStatus(context, id, backend)));
}

/** Returns when the run ends, or pauses for what only the user can give, or is QA with nothing to do. */
export async function waitForRun(
  context: ClientContext,
  id: string,
  options: WaitOptions,
): Promise<RunStatus> {
  const { onProgress, signal } = options;
  if (!(await context.store.runs.state(id)).concluded) await wake(context);
  const spec = await context.store.runs.spec(id);
  const read = async (): Promise<RunStatus> =>
    readStatus(context, id, await findBackend(context), spec);
  let shown = { stage: "", at: 0 };
  for (;;) {
    const { concluded, pause, progress } = await context.store.runs.state(id);
    const isAtRest = !pause && (progress.phase === "idle" || progress.phase === "watching");
    if (concluded || isAtRest || (pause && pause.by !== "user") || signal?.aborted) return read();
    const stage = `${progress.round} ${progress.phase}`;
    if (onProgress && (stage !== shown.stage || Date.now() - shown.at >= PROGRESS_MS)) {
      shown = { stage, at: Date.now() };
      onProgress(await read());
    }
    await sleep(POLL_MS);
  }
}

export function hasEnded({ state }: Pick<RunStatus, "state">): boolean {
  return state === "completed" || state === "cancelled" || state === "failed";
}

async function readStatus(
  context: ClientContext,
  id: string,
  backend: Backend | undefined,
  knownSpec?: RunSpec,
): Promise<RunStatus> {
  const { runs, episodes, waits } = context.store;
  const spec = knownSpec ?? (await runs.spec(id));
  // Read first, so that a run seen to have ended is seen with all that it spent.
  const conclusion = await runs.conclusion(id);
  const { progress, pause, spent, budget, ledger } = await runs.state(id);
  const isAtRest = progress.phase === "idle";
  const waitingFor =
    conclusion || pause || isAtRest ? undefined : obstacle(backend, spec, await waits.longest(id));
  const { executor, optimizer, note } = spec.config;
  const graders = new GraderRecords(context.store, id, spec);
  const outcomes = await episodes.countOutcomes(id);
  const { estimatedEpisodes } = spec;
  const finishedTokens = conclusion || spec.qa ? 0 : await episodes.finishedTokens(id);
  return {
    id,
    kind: spec.kind,
    state: conclusion?.state ?? (pause ? "paused" : waitingFor ? "waiting" : "running"),
    ...progress,
    ...(conclusion?.state === "completed" && { phase: "done" }),
    note,
    cautions: [...(spec.cautions ?? []), ...(await modelCautions(context, id))],
    pause,
    waitingFor,
    spent,
    budget,
    ledger,
    outcomes,
    estimatedEpisodes,
    projected: project({ ledger, outcomes, finishedTokens, estimatedEpisodes }),
    models: { executor: executor.model, optimizer: optimizer?.model },
    history: await runs.rounds(id),
    versions: await context.store.versions.list(id),
    grader: await graders.status(),
    rejected: spec.rejected,
    qa: await summarizeQa(context.store, id),
    build: spec.build && (await buildStatus(context.store, id, spec.build)),
    error: conclusion?.state === "failed" ? conclusion.error : undefined,
    result: conclusion && (await resultOf(context, conclusion)),
    ...(spec.kind === "grader" && { result: await graders.report() }),
    ...(spec.mining && (await miningStatus(context.store, id, spec.mining))),
  } as RunStatus;
}

async function modelCautions({ store }: ClientContext, id: string): Promise<string[]> {
  return (await new ServedModels(store.diagnoses, id).changes()).map(
    ({ role, names }) =>
      `The ${role}'s server named another model in mid-run (${names.join(", then ")}), so the figures mix them.`,
  );
}

function obstacle(
  backend: Backend | undefined,
  { kind }: RunSpec,
  wait: Wait | undefined,
): Common["waitingFor"] {
  if (!backend) return { reason: "the local service, which is down: run `pawl up`" };
  const reason = backend.obstacleTo(kind);
  return reason ? { reason } : wait;
}

async function resultOf(
  { store }: ClientContext,
  conclusion: Conclusion,
): Promise<Results[keyof Results] | undefined> {
  if ("eval" in conclusion) return conclusion.eval;
  if ("compare" in conclusion) return conclusion.compare;
  if ("ablate" in conclusion) return conclusion.ablate;
  if ("build" in conclusion) return conclusion.build;
  if ("imported" in conclusion) return conclusion.imported;
  if (!("evolution" in conclusion)) return undefined;
  const { evolution } = conclusion;
  const { diffHarnesses } = await import("../harness/diff.js");
  const before = await store.content.getHarness(evolution.initialHarness);
  return {
    ...evolution,
    diff: diffHarnesses(before, await store.content.getHarness(evolution.harness)),
  };
}
