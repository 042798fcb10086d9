import { cancellationSignal, sleep } from "@temporalio/activity";
import type { Assignment, OptimizerStep } from "../domain/candidate.js";
import type { Outcome } from "../domain/comparison.js";
import type { Budget } from "../domain/config.js";
import type { Arm, EpisodeKey } from "../domain/episode.js";
import { type Conclusion, type Progress, type Round, USER_PAUSE } from "../domain/run.js";
import type { RunState } from "../store/runs.js";
import { runEpisode } from "./episode.js";
import { advanceOptimizer } from "./optimizer.js";
import { evolutionResult, measurementResult, readSweep, type Selection } from "./results.js";
import { type Dependencies, RunContexts } from "./run-context.js";

const PAUSE_POLL_MS = 250;

/** Each takes ids, gives back ids or a small summary, and may safely run twice. */
export type Activities = {
  runEpisode(run: string, key: EpisodeKey): Promise<Outcome | "paused">;
  advanceOptimizer(
    assignment: Assignment,
    answeredProbes: number,
  ): Promise<OptimizerStep | "paused">;
  readSweeps(
    run: string,
    arms: readonly Arm[],
  ): Promise<{ outcomes: Outcome[]; harnessErrors: number }[]>;
  saveProgress(run: string, progress: Progress): Promise<void>;
  saveRound(run: string, round: Round): Promise<void>;
  pauseRun(run: string): Promise<void>;
  resumeRun(run: string, budget: Budget): Promise<void>;
  untilResumed(run: string): Promise<void>;
  concludeMeasurement(run: string, arms: readonly Arm[]): Promise<void>;
  concludeEvolution(run: string, selection: Selection): Promise<void>;
  concludeRun(run: string, conclusion: Conclusion): Promise<void>;
};

export function createActivities(dependencies: Dependencies): Activities {
  const { runs } = dependencies.store;
  const contexts = new RunContexts(dependencies);
  const concludeRun = async (run: string, conclusion: Conclusion): Promise<void> => {
    await runs.conclude(run, conclusion);
    contexts.forget(run);
  };

  return {
    runEpisode: async (run, key) => runEpisode(await contexts.get(run), key, cancellationSignal()),
    advanceOptimizer: async (assignment, answered) =>
      advanceOptimizer(
        await contexts.get(assignment.run),
        assignment,
        answered,
        cancellationSignal(),
      ),
    readSweeps: (run, arms) =>
      Promise.all(arms.map(async (arm) => readSweep(await contexts.get(run), arm))),
    saveProgress: (run, progress) => runs.setProgress(run, progress),
    saveRound: (run, round) => runs.putRound(run, round),
    pauseRun: (run) => runs.pause(run, "user", USER_PAUSE),
    resumeRun: async (run, budget) =>
      runs.resume(run, { ...(await runs.state(run)).budget, ...budget }),
    async untilResumed(run): Promise<void> {
      let state: RunState;
      do {
        await sleep(PAUSE_POLL_MS);
        state = await runs.state(run);
      } while (state.pause || state.concluded);
    },
    concludeMeasurement: async (run, arms) =>
      concludeRun(run, await measurementResult(await contexts.get(run), arms)),
    concludeEvolution: async (run, selection) =>
      concludeRun(run, await evolutionResult(await contexts.get(run), selection)),
    concludeRun,
  };
}
