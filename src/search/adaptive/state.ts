/** All that an adaptive search knows, as plain JSON. Arms and edits are named by position. */
import { type EditSet, NO_EDITS } from "./edit-set.js";
import type { EditId, EpisodeResult, Job, Result, Settings, Standings } from "./jobs.js";

/** A harness that exists: the initial one with some edits. No two arms have the same harness. */
export type Arm = {
  harness: string;
  edits: EditSet;
  characters: number;
  /** Episodes with a verdict, those of them that were not forks, and how many its code failed in. */
  episodes: number;
  failures: number;
  /** Its fresh episodes with a verdict: the task's position if it passed, else -1 minus that. */
  outcomes: number[];
};

export type Edit = {
  /** More than one if candidates proposed the same harness. */
  ids: EditId[];
  parent: EditSet;
  studied: number[];
  /** In characters. */
  growth: number;
  /** Its forks that changed nothing, changed something, and turned a fail to a pass or back. */
  forks: { carried: number; acted: number; won: number; lost: number };
  /** Log ratios of tokens with it to tokens without it, from pairs of episodes on one task. */
  cost: { pairs: number; total: number };
  /** In probits. */
  effect: { mean: number; deviation: number };
};

/** Spreads, in probits: of tasks' difficulty, of edits' effects, and of one effect over tasks. */
export type Scales = { task: number; edit: number; interaction: number };

/** A job whose result has not been read. */
export type Ticket = {
  job: Job;
  handedOut: boolean;
  result?: Result;
  /** The step that reads it. */
  readAt: number;
  /** For a fork: its edit, and whether its source passed. */
  fork?: { edit: number; sourcePassed: boolean };
  /** For a combination: what it would hold. */
  target?: EditSet;
};

/** A preference among harnesses: what each edit is worth. */
export type Wish = number[];

export type Source = { id: number; task: number; outcome: EpisodeResult["outcome"] };

export type SearchState = {
  settings: Settings;
  /** Each step reads results, builds harnesses, and then starts episodes. */
  step: number;
  phase: "reading" | "building" | "done";
  nextId: number;
  tickets: Ticket[];
  roundsOpened: number;
  /** By the results that have been read. The first includes the second. */
  spent: number;
  spentOnProbes: number;
  arms: Arm[];
  edits: Edit[];
  scales: Scales;
  wishes: Wish[];
  passes: number;
  /** What is known about pairs of edits: those that merged, and groups of which one did not. */
  merges: { clean: number[]; clashes: number[][]; refused: EditSet[] };
  standings: Standings;
};

export function newArm(harness: string, characters: number, edits: EditSet): Arm {
  return { harness, edits, characters, episodes: 0, failures: 0, outcomes: [] };
}

export function initialState(settings: Settings): SearchState {
  const { harness, characters } = settings.initial;
  return {
    settings: { ...settings },
    step: 0,
    phase: "reading",
    nextId: 0,
    tickets: [],
    roundsOpened: 0,
    spent: 0,
    spentOnProbes: 0,
    arms: [newArm(harness, characters, NO_EDITS)],
    edits: [],
    scales: { task: 2.5, edit: 0.25, interaction: 0.25 },
    wishes: [],
    passes: 0,
    merges: { clean: [], clashes: [], refused: [] },
    standings: { incumbent: harness, edits: [] },
  };
}
