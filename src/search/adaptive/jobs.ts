/** What the adaptive protocol asks for, and what it is told. Harnesses are hashes; tasks, positions. */
import type { Outcome } from "../../domain/comparison.js";
import type { FateCause } from "../../domain/run.js";

export type Settings = {
  seed: number;
  /** Training tasks come first, and validation tasks follow them. */
  sizes: { train: number; validation: number };
  initial: { harness: string; characters: number };
  rounds: number;
  candidates: number;
  /** All that the search may spend, the optimizer's evidence and probes included. */
  episodes: number;
  /** The most that one candidate's probes can spend. */
  probeEpisodes: number;
};

/** One candidate's change to its parent. */
export type EditId = { round: number; number: number };

export type EpisodeJob = {
  kind: "episode";
  id: number;
  harness: string;
  task: number;
  /** The round whose optimizer reads it. Such episodes share one harness, and no two share a task. */
  evidenceFor?: number;
  /** The settled job whose episode this one forks from. It has the same task. */
  source?: number;
};

export type EpisodeResult = {
  outcome: Outcome;
  tokens: number;
  /** The harness's own code failed in it. */
  harnessFailed: boolean;
  /** A fork that changed nothing. It has its source's outcome, and cost no episode. */
  carried: boolean;
};

/** Due once the round's evidence is in and the round before has proposed. */
export type ProposalJob = {
  kind: "proposals";
  id: number;
  round: number;
  parent: string;
  /** How the search stood when the round began, for the optimizer and the user to read. */
  standings: Standings;
};

export type ProposalResult = {
  /** A candidate that gave up is left out. Two may have the same harness. */
  proposals: {
    number: number;
    harness: string;
    characters: number;
    /** The training tasks that its author looked at. */
    studied: number[];
    /** Its author's probes showed it to fix a task. */
    verified?: boolean;
    /** It differs from its parent only in hooks or in skills' bodies. */
    forkable: boolean;
  }[];
  /** What the probes of all the round's candidates spent. */
  episodes: number;
};

/** Applies edits, in order, to a harness that is not their parent. It spends no episode. */
export type CombineJob = { kind: "combine"; id: number; onto: string; edits: EditId[] };

/** Null when the edits conflict, or the result does not load or is too large. */
export type CombineResult = { harness: string; characters: number } | null;

export type Job = EpisodeJob | ProposalJob | CombineJob;
export type Result = EpisodeResult | ProposalResult | CombineResult;

export type Standings = {
  /** The harness that would be selected now. */
  incumbent: string;
  edits: (EditId & {
    fate: "kept" | "dropped" | "undecided";
    cause: FateCause;
    /** Episodes that were evidence for it. */
    episodes: number;
    /** Its estimated effect on the score, as a fraction, with a 95% interval. */
    difference: number;
    interval: [number, number];
  })[];
};
