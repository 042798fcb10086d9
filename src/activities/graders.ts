import type { Round } from "../domain/run.js";
import { type Regraded, regrade, rollBack } from "./coevolution.js";
import { adoptGrader, findMistakes, selectGrader, writeDetectors } from "./grader-evolution.js";
import { measureGrader } from "./grader-report.js";
import { cancellationSignal } from "./handover.js";
import type { RunContexts } from "./run-context.js";

export type GraderActivities = {
  findMistakes(run: string, round: number): Promise<number | "paused">;
  writeDetectors(run: string, round: number, cluster: number): Promise<unknown>;
  selectGrader(run: string, round: number): Promise<number | "paused">;
  adoptGrader(run: string, afterRound?: number): Promise<void>;
  measureGrader(run: string): Promise<unknown>;
  regrade(run: string, known: number): Promise<Regraded | null | "paused">;
  rollBack(run: string, to: Pick<Round, "round" | "harness" | "discarded">): Promise<void>;
};

export function graderActivities(contexts: RunContexts): GraderActivities {
  return {
    findMistakes: async (run, round) =>
      findMistakes(await contexts.get(run), round, cancellationSignal()),
    writeDetectors: async (run, round, cluster) =>
      writeDetectors(await contexts.get(run), round, cluster, cancellationSignal()),
    selectGrader: async (run, round) =>
      selectGrader(await contexts.get(run), round, cancellationSignal()),
    adoptGrader: async (run, afterRound) => adoptGrader(await contexts.get(run), afterRound),
    measureGrader: async (run) => measureGrader(await contexts.get(run), cancellationSignal()),
    regrade: async (run, known) => regrade(await contexts.get(run), known, cancellationSignal()),
    rollBack: async (run, to) => rollBack(await contexts.get(run), to),
  };
}
