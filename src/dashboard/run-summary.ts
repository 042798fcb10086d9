import type { RunStatus } from "../client/index.js";
import type { Tone } from "../report/document.js";
import { verdictOf } from "../report/sections/verdict.js";
import {
  finishedEpisodes,
  headline,
  type Meter,
  metersOf,
  renderStage,
  timeLeft,
} from "../wording/run.js";

/** A run as the list and a run's header show it. A whole status can name every episode. */
export type RunSummary = Pick<
  RunStatus,
  "id" | "kind" | "state" | "phase" | "pause" | "budget" | "note" | "estimatedEpisodes"
> & {
  executor: string | undefined;
  stage: string;
  result: { text: string; tone: Tone };
  finished: number;
  timeLeft: string | undefined;
  meters: Meter[];
  /** The optimizer's version that awaits the user's approval. */
  awaited: number | undefined;
};

export function summarizeRun(status: RunStatus): RunSummary {
  const { id, kind, state, phase, pause, budget, note, estimatedEpisodes } = status;
  return {
    ...{ id, kind, state, phase, pause, budget, note, estimatedEpisodes },
    executor: kind === "mining" ? undefined : status.models.executor,
    stage: status.error ?? renderStage(status),
    result: { text: headline(status), tone: verdictOf(status).tone },
    finished: finishedEpisodes(status),
    timeLeft: timeLeft(status),
    meters: metersOf(status),
    awaited: status.versions.find((version) => version.state === "awaiting approval")?.version,
  };
}
