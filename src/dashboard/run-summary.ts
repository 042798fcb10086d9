import type { RunStatus } from "../client/index.js";
import type { Tone } from "../report/document.js";
import { verdictOf } from "../report/sections/verdict.js";
import type { EditName } from "../wording/candidate.js";
import { cheatsIn, contradictedIn, describeTally, stateOfQa } from "../wording/findings.js";
import { agreementInBrief } from "../wording/grader.js";
import {
  countsEpisodes,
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
  /** QA outlives its run, and so is `live` by itself. */
  qa: { id: string; state: string; tally: string; contradicted: number; live: boolean } | undefined;
  cheats: EditName[];
  hasGrader: boolean;
  agreement: string;
};

export function summarizeRun(status: RunStatus): RunSummary {
  const { id, kind, state, phase, pause, budget, note, qa } = status;
  const estimatedEpisodes = countsEpisodes(status) ? status.estimatedEpisodes : 0;
  return {
    ...{ id, kind, state, phase, pause, budget, note, estimatedEpisodes },
    executor: kind === "mining" || kind === "grader" ? undefined : status.models.executor,
    stage: status.error ?? renderStage(status),
    result: { text: headline(status), tone: verdictOf(status).tone },
    finished: finishedEpisodes(status),
    timeLeft: timeLeft(status),
    meters: metersOf(status),
    awaited: status.versions.find((version) => version.state === "awaiting approval")?.version,
    qa: qa && {
      id: qa.id,
      state: stateOfQa(qa),
      tally: describeTally(qa),
      contradicted: contradictedIn(qa),
      live: !qa.ended,
    },
    cheats: cheatsIn(status),
    hasGrader: status.grader !== undefined,
    agreement: agreementInBrief(status),
  };
}
