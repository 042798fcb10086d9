import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure } from "@temporalio/activity";
import type { Assignment, OptimizerStep, ReplayProbe, TrialProbe } from "../domain/candidate.js";
import type { Comparison, Outcome } from "../domain/comparison.js";
import type { Budget } from "../domain/config.js";
import type { Arm, EpisodeKey } from "../domain/episode.js";
import type { HarnessCheck, QaRequest, QaRequestOf } from "../domain/qa.js";
import { qaOf } from "../domain/qa.js";
import {
  type Candidate,
  type Conclusion,
  type Progress,
  type Round,
  USER_PAUSE,
} from "../domain/run.js";
import type {
  CombineJob,
  CombineResult,
  EpisodeJob,
  EpisodeResult,
  ProposalResult,
  Standings,
} from "../search/adaptive/jobs.js";
import type { RunState } from "../store/runs.js";
import { awaitCommitCheck, awaitHarnessCheck } from "./ask-qa.js";
import { commitIteration, planIteration } from "./build.js";
import {
  analyseEpisode,
  attributeEpisode,
  type DiagnosisPlan,
  runReplayProbe,
  surveySweep,
} from "./diagnosis.js";
import { runEpisode } from "./episode.js";
import { waitUntil } from "./gate.js";
import { heldToGrader } from "./grader-report.js";
import { type GraderActivities, graderActivities } from "./graders.js";
import { cancellationSignal } from "./handover.js";
import { type MiningStep, mineCommit } from "./mining.js";
import {
  advanceCandidate,
  advanceSelfUpdate,
  type Resumption,
  runTrial,
  untilCalled,
} from "./optimizer.js";
import { type Attended, attend } from "./qa.js";
import { combine, enterRace, raceEpisode, recordStandings } from "./race.js";
import {
  evolutionResult,
  measureEdit,
  measurementResult,
  readSweep,
  type Selection,
  testMayStop,
} from "./results.js";
import { type Dependencies, RunContexts } from "./run-context.js";
import { judgeOptimizer, optimizerInUse } from "./versions.js";

const PAUSE_POLL_MS = 250;

/** Each takes ids, gives back ids or a small summary, and may safely run twice. */
export type Activities = GraderActivities & {
  runEpisode(run: string, key: EpisodeKey, source?: EpisodeKey): Promise<Outcome | "paused">;
  raceEpisode(run: string, job: EpisodeJob): Promise<EpisodeResult | "paused">;
  combine(run: string, job: CombineJob): Promise<CombineResult>;
  enterRace(
    run: string,
    start: Pick<Assignment, "round" | "parent">,
    candidates: Candidate[],
  ): Promise<ProposalResult>;
  recordStandings(run: string, standings: Standings, next: string): Promise<number>;
  testMayStop(run: string, selected: string, look: number): Promise<boolean>;
  advanceCandidate(at: Resumption): Promise<OptimizerStep<Candidate> | "paused">;
  advanceSelfUpdate(at: Resumption): Promise<OptimizerStep<"stored"> | "paused">;
  runTrial(assignment: Assignment, probe: TrialProbe): Promise<unknown>;
  optimizerInUse(run: string): Promise<Assignment["optimizer"]>;
  judgeOptimizer(run: string, served: Pick<Assignment, "round" | "optimizer">): Promise<void>;
  readSweeps(
    run: string,
    arms: readonly Arm[],
  ): Promise<{ outcomes: Outcome[]; harnessErrors: number }[]>;
  surveySweep(run: string, round: number): Promise<DiagnosisPlan>;
  attributeEpisode(run: string, round: number, task: number): Promise<"done" | "paused">;
  analyseEpisode(run: string, round: number, task: number): Promise<"done" | "paused">;
  runReplayProbe(assignment: Assignment, probe: ReplayProbe): Promise<"done" | "paused">;
  measureEdit(
    run: string,
    before: Arm,
    after: Arm,
  ): Promise<Pick<Comparison, "difference" | "interval">>;
  mineCommit(run: string, position: number): Promise<MiningStep>;
  attend(run: string, progress: Progress): Promise<Attended>;
  requestCheck(run: string, request: QaRequest): Promise<void>;
  awaitHarnessCheck(run: string, request: QaRequestOf<"round" | "finalist">): Promise<HarnessCheck>;
  awaitCommitCheck(
    run: string,
    request: QaRequestOf<"commit">,
  ): Promise<{ done: boolean } | "paused">;
  planIteration(run: string, iteration: number, parent: string): Promise<EpisodeKey | "paused">;
  commitIteration(run: string, key: EpisodeKey): Promise<string>;
  saveProgress(run: string, progress: Progress): Promise<void>;
  saveRound(run: string, round: Round): Promise<void>;
  pauseRun(run: string): Promise<void>;
  resumeRun(run: string, budget: Budget): Promise<void>;
  untilResumed(run: string): Promise<void>;
  untilCalled(assignment: Assignment, turn: number): Promise<void>;
  untilEnded(run: string, other: string): Promise<void>;
  concludeMeasurement(run: string, arms: readonly Arm[]): Promise<void>;
  concludeEvolution(run: string, selection: Selection): Promise<void>;
  concludeRun(run: string, conclusion: Conclusion): Promise<void>;
};

export function createActivities(dependencies: Dependencies): Activities {
  const { runs } = dependencies.store;
  const contexts = new RunContexts(dependencies);
  const concludeRun = async (run: string, conclusion: Conclusion): Promise<void> => {
    await runs.conclude(run, await heldToGrader(await contexts.get(run), conclusion));
    contexts.forget(run);
  };

  return {
    ...graderActivities(contexts),
    async runEpisode(run, key, source): Promise<Outcome | "paused"> {
      const context = await contexts.get(run);
      const from = source && (await context.executorEpisode(source));
      return runEpisode(context, key, from, cancellationSignal());
    },
    raceEpisode: async (run, job) =>
      raceEpisode(await contexts.get(run), job, cancellationSignal()),
    combine: async (run, job) => combine(await contexts.get(run), job),
    enterRace: async (run, start, candidates) =>
      enterRace(await contexts.get(run), start, candidates),
    recordStandings: async (run, standings, next) =>
      recordStandings(await contexts.get(run), standings, next),
    testMayStop: async (run, selected, look) =>
      testMayStop(await contexts.get(run), selected, look),
    advanceCandidate: async (at) =>
      advanceCandidate(await contexts.get(at.assignment.run), at, cancellationSignal()),
    advanceSelfUpdate: async (at) =>
      advanceSelfUpdate(await contexts.get(at.assignment.run), at, cancellationSignal()),
    runTrial: async (assignment, probe) =>
      runTrial(await contexts.get(assignment.run), assignment, probe, cancellationSignal()),
    optimizerInUse: async (run) => optimizerInUse(await contexts.get(run), cancellationSignal()),
    judgeOptimizer: async (run, served) => judgeOptimizer(await contexts.get(run), served),
    readSweeps: (run, arms) =>
      Promise.all(arms.map(async (arm) => readSweep(await contexts.get(run), arm))),
    surveySweep: async (run, round) => surveySweep(await contexts.get(run), round),
    attributeEpisode: async (run, round, task) =>
      attributeEpisode(await contexts.get(run), round, task, cancellationSignal()),
    analyseEpisode: async (run, round, task) =>
      analyseEpisode(await contexts.get(run), round, task, cancellationSignal()),
    runReplayProbe: async (assignment, probe) =>
      runReplayProbe(await contexts.get(assignment.run), assignment, probe, cancellationSignal()),
    measureEdit: async (run, before, after) => measureEdit(await contexts.get(run), before, after),
    mineCommit: async (run, position) =>
      mineCommit(await contexts.get(run), position, cancellationSignal()),
    attend: async (run, progress) =>
      attend(await contexts.get(run), progress, cancellationSignal()),
    requestCheck: (run, request) => dependencies.store.qaRequests.add(qaOf(run), request),
    awaitHarnessCheck: async (run, request) =>
      awaitHarnessCheck(await contexts.get(run), request, cancellationSignal()),
    awaitCommitCheck: async (run, request) =>
      awaitCommitCheck(await contexts.get(run), request, cancellationSignal()),
    planIteration: async (run, iteration, parent) =>
      planIteration(await contexts.get(run), iteration, parent, cancellationSignal()),
    commitIteration: async (run, key) => commitIteration(await contexts.get(run), key),
    saveProgress: (run, progress) => runs.setProgress(run, progress),
    saveRound: (run, round) => runs.putRound(run, round),
    pauseRun: (run) => runs.pause(run, USER_PAUSE),
    resumeRun: async (run, budget) =>
      runs.resume(run, { ...(await runs.state(run)).budget, ...budget }),
    async untilResumed(run): Promise<void> {
      let state: RunState;
      do {
        await sleep(PAUSE_POLL_MS, undefined, { signal: cancellationSignal() });
        state = await runs.state(run);
        if (state.concluded) throw ApplicationFailure.nonRetryable(`Run ${run} has ended.`);
      } while (state.pause);
    },
    untilCalled: async (assignment, turn) =>
      untilCalled(await contexts.get(assignment.run), assignment, turn, cancellationSignal()),
    untilEnded: async (run, other) =>
      waitUntil(
        await contexts.get(run),
        `its turn, after run ${other}`,
        async () => (await runs.state(other)).concluded,
        cancellationSignal(),
      ),
    concludeMeasurement: async (run, arms) =>
      concludeRun(run, await measurementResult(await contexts.get(run), arms)),
    concludeEvolution: async (run, selection) =>
      concludeRun(run, await evolutionResult(await contexts.get(run), selection)),
    concludeRun,
  };
}
