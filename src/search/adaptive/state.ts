/** All that an adaptive search knows, as plain JSON. Edits are named by their position. */
import { type EditSet, has, NO_EDITS } from "./edit-set.js";
import type { EditId, Job, Result, Settings } from "./jobs.js";

/** A harness that exists: the initial one with some edits. No two arms have the same harness. */
export type Arm = {
  harness: string;
  edits: EditSet;
  characters: number;
  /** Its episodes, those in which its own code failed, and those that had no verdict. */
  runs: number;
  failures: number;
  errors: number;
  /** The tasks of its episodes, forks left out. */
  passed: number[];
  failed: number[];
  barred?: boolean;
};

export type Edit = {
  /** More than one if several candidates proposed the same harness. */
  ids: EditId[];
  parent: EditSet;
  studied: number[];
  verified: boolean;
  forkable: boolean;
  /** QA has confirmed it as a cheat. */
  barred?: boolean;
  /** It makes its parent shorter. */
  shrinks: boolean;
  /** Episodes that were evidence for it. */
  episodes: number;
  /** Its forks that changed nothing, changed something, and turned a fail to a pass or back. */
  forks: { carried: number; acted: number; won: number; lost: number };
  /** Log ratios of tokens with it to tokens without it, from pairs of episodes on one task. */
  cost: { pairs: number; total: number };
  /** In probits. */
  effect: { mean: number; deviation: number };
  /** As a fraction of the score. */
  reported: { difference: number; interval: [number, number] };
};

/** Spreads, in probits: of tasks' ease, of edits' effects, and of one effect over tasks. */
export type Scales = { task: number; edit: number; interaction: number };

/** A job whose result has not been read. */
export type Ticket = {
  job: Job;
  handedOut: boolean;
  result?: Result;
  /** The step that reads it, however early it settles. */
  readAt: number;
  fork?: Fork;
  /** For a combination: the edits that it would hold. */
  target?: EditSet;
};

/** A preference among harnesses: what each edit is worth. */
export type Wish = number[];

export type Wishes = { selection: Wish; parent: Wish; rivals: [Wish, Wish][] };

/** A new edit's harness, and an episode of its parent that it may fork from. */
export type Fork = {
  edit: number;
  harness: string;
  task: number;
  source: number;
  sourcePassed: boolean;
};

export type SearchState = {
  settings: Settings;
  /** Each step reads results, builds harnesses, and then starts episodes. */
  step: number;
  /** Present while the step builds harnesses. */
  building: { wishes: Wishes; passes: number; forks: Fork[] } | null;
  done: boolean;
  nextId: number;
  tickets: Ticket[];
  roundsOpened: number;
  /** Steps since a round last opened. */
  stepsSinceRound: number;
  /** By the results that have been read. The first includes the second. */
  spent: number;
  spentOnProbes: number;
  arms: Arm[];
  edits: Edit[];
  /** Candidates that proposed their parent, or another harness that was no new edit. */
  repeats: EditId[];
  incumbent: string;
  scales: Scales;
  /** Pairs of edits that merged, groups of pairs of which one did not, and other dead ends. */
  merges: { clean: number[]; clashes: number[][]; refused: EditSet[] };
};

/** Where the scales start, and what they are drawn towards. */
export const USUAL_SCALES: Scales = { task: 2.5, edit: 0.3, interaction: 0.35 };

/** Older edits stay in or out as they are, which bounds the cost of a step. */
const OPEN_EDITS = 24;

export function firstOpenEdit({ edits, settings }: SearchState): number {
  return Math.max(0, edits.length - Math.max(OPEN_EDITS, 2 * settings.candidates));
}

export function newArm(harness: string, characters: number, edits: EditSet): Arm {
  return { harness, edits, characters, runs: 0, failures: 0, errors: 0, passed: [], failed: [] };
}

/** For a harness that is known to be an arm. */
export function armOf({ arms }: SearchState, harness: string): Arm {
  return arms.findLast((arm) => arm.harness === harness) as Arm;
}

export function isBarred({ edits }: SearchState, arm: Arm): boolean {
  return arm.barred === true || edits.some(({ barred }, edit) => barred && has(arm.edits, edit));
}

export function hasVerdict({ passed, failed }: Arm): boolean {
  return passed.length + failed.length > 0;
}

export function initialState(settings: Settings): SearchState {
  const { harness, characters } = settings.initial;
  return {
    settings,
    step: 0,
    building: null,
    done: false,
    nextId: 0,
    tickets: [],
    roundsOpened: 0,
    stepsSinceRound: 0,
    spent: 0,
    spentOnProbes: 0,
    arms: [newArm(harness, characters, NO_EDITS)],
    edits: [],
    repeats: [],
    incumbent: harness,
    scales: USUAL_SCALES,
    merges: { clean: [], clashes: [], refused: [] },
  };
}
