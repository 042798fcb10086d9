/** What each edit is worth, and so which harnesses to keep, build on and race. */
import type { FateCause } from "../../domain/run.js";
import type { Random } from "../random.js";
import { has, NO_EDITS } from "./edit-set.js";
import type { Standings } from "./jobs.js";
import { bestArm } from "./merging.js";
import { Model } from "./model.js";
import { at, best, clamp, normalDraw, range, sum } from "./numbers.js";
import { reportEffects, Z_95 } from "./reporting.js";
import {
  type Arm,
  armOf,
  type Edit,
  firstOpenEdit,
  hasVerdict,
  isBarred,
  type SearchState,
  type Wish,
  type Wishes,
} from "./state.js";

/** In deviations of an edit's effect: what it must clear to be kept, and its credit in a parent. */
const CAUTION = 0.15;
const HOPE = 0.2;
const RIVAL_PAIRS = 8;
/** Fewer failures of an edit's code might be the fault of its company, so it races on. */
const FAILURES_TO_STOP_RACING = 4;
const CARRIED_FORKS_OF_AN_IDLE_EDIT = 10;
/** Worths that outweigh any effect. */
const CLOSED = 100;
const BROKEN = -1e6;

/** Cheats, and edits whose code fails in over half of their episodes without a worse edit. */
function brokenEdits(state: SearchState, leastFailures: number): number[] {
  const broken = state.edits.flatMap(({ barred }, edit) => (barred ? edit : []));
  let arms = state.arms.filter(({ edits }) => !broken.some((edit) => has(edits, edit)));
  while (arms.some(({ failures }) => failures > 0)) {
    const records = state.edits.map((_, edit) => {
      const holders = arms.filter(({ edits }) => has(edits, edit));
      const failures = sum(holders.map((arm) => arm.failures));
      return { edit, failures, excess: 2 * failures - sum(holders.map(({ runs }) => runs)) };
    });
    const suspects = records.filter(
      ({ failures, excess }) => excess > 0 && failures >= leastFailures,
    );
    if (suspects.length === 0) break;
    const { edit } = best(suspects, ({ excess }) => excess);
    broken.push(edit);
    arms = arms.filter(({ edits }) => !has(edits, edit));
  }
  return broken;
}

/** A crash says nothing about the task, or about the other edits in the harness. */
export function modelFor(state: SearchState, reference: Arm): Model {
  const broken = brokenEdits(state, FAILURES_TO_STOP_RACING);
  const sound = state.arms.filter(({ edits }) => !broken.some((edit) => has(edits, edit)));
  return new Model(state, sound, reference.edits);
}

export function estimateEffects(state: SearchState): void {
  const incumbent = armOf(state, state.incumbent);
  const model = modelFor(state, incumbent);
  const { scales, effects } = model.fitAndRescale();
  const reports = reportEffects(model, scales, (index) =>
    has(incumbent.edits, firstOpenEdit(state) + index),
  );
  state.scales = scales;
  for (const [index, { mean, variance }] of effects.entries()) {
    const edit = at(state.edits, firstOpenEdit(state) + index);
    edit.effect = { mean, deviation: Math.sqrt(variance) };
    edit.reported = at(reports, index);
  }
}

/** Whether some task that its author did not study has passed with it and failed without it. */
function hasHelped(state: SearchState, edit: number): boolean {
  const { forks, studied } = at(state.edits, edit);
  if (forks.won > 0) return true;
  if (forks.acted === 0 && forks.carried >= CARRIED_FORKS_OF_AN_IDLE_EDIT) return false;
  const failed = new Set<number>();
  for (const arm of state.arms) {
    if (!has(arm.edits, edit)) for (const task of arm.failed) failed.add(task);
  }
  for (const task of studied) failed.delete(task);
  return state.arms.some(
    (arm) => has(arm.edits, edit) && arm.passed.some((task) => failed.has(task)),
  );
}

/** From -1, for an edit that makes the harness shorter or much cheaper, to 3 for a costly one. */
function burdenOf({ shrinks, cost }: Edit): number {
  // The added pairs discount a ratio that rests on few.
  const tokens = cost.total / (cost.pairs + 10);
  return clamp((shrinks ? -1 : 1) + 4 * tokens, -1, 3);
}

function worthOf(edit: Edit, helped: boolean): number {
  const { mean, deviation } = edit.effect;
  return (helped ? mean : Math.min(mean, 0)) - CAUTION * deviation * burdenOf(edit);
}

export function drawWishes(state: SearchState, random: Random): Wishes {
  const first = firstOpenEdit(state);
  const kept = armOf(state, state.incumbent).edits;
  const wish = (broken: readonly number[], worth: (edit: Edit, index: number) => number): Wish =>
    state.edits.map((edit, index) => {
      if (broken.includes(index)) return BROKEN;
      if (index < first) return has(kept, index) ? CLOSED : -CLOSED;
      return worth(edit, index);
    });
  const suspect = brokenEdits(state, 1);
  const stopped = brokenEdits(state, FAILURES_TO_STOP_RACING);
  const selection = wish(suspect, (edit, index) => worthOf(edit, hasHelped(state, index)));
  // Each pair errs in opposite directions, so its two harnesses differ in most of the doubtful edits.
  const rivals = range(RIVAL_PAIRS).map((): [Wish, Wish] => {
    const errors = state.edits.map(() => normalDraw(random));
    const side = (sign: number): Wish =>
      wish(stopped, ({ effect }, edit) => effect.mean + sign * at(errors, edit) * effect.deviation);
    return [side(1), side(-1)];
  });
  const parent = wish(suspect, ({ effect }) => effect.mean + HOPE * effect.deviation);
  return { selection, parent, rivals };
}

/** Edits that work apart can crash together, so only a harness that has itself run is selected. */
export function selectIncumbent(state: SearchState, selection: Wish): Arm {
  const proven = state.arms.filter(
    (arm) =>
      arm.edits === NO_EDITS ||
      (hasVerdict(arm) && 2 * arm.failures <= arm.runs && !isBarred(state, arm)),
  );
  return bestArm(proven, selection);
}

function hasLost({ effect }: Edit): boolean {
  return effect.mean + Z_95 * effect.deviation < 0;
}

/** Which rule of acceptance decides an edit's place, for people to read. */
function causeOf(state: SearchState, index: number, kept: boolean, crashes: boolean): FateCause {
  if (state.edits[index]?.barred) return "cheats";
  const edit = at(state.edits, index);
  const helped = hasHelped(state, index);
  const isWorthIt = worthOf(edit, helped) > 0;
  if (kept) return isWorthIt ? "gains" : "carried along";
  if (crashes) return "crashes";
  if (hasLost(edit)) return "harms";
  if (isWorthIt) return "crowded out";
  return helped ? "too small" : "never helped";
}

export function standingsOf(state: SearchState): Standings {
  const kept = armOf(state, state.incumbent).edits;
  const stopped = brokenEdits(state, FAILURES_TO_STOP_RACING);
  const suspect = brokenEdits(state, 1);
  const edits = state.edits.flatMap((record, edit): Standings["edits"] => {
    const { ids, episodes, reported } = record;
    const isOut =
      state.done || edit < firstOpenEdit(state) || stopped.includes(edit) || hasLost(record);
    const fate = has(kept, edit) ? "kept" : isOut ? "dropped" : "undecided";
    const cause = causeOf(state, edit, fate === "kept", suspect.includes(edit));
    return [{ ...at(ids, 0), fate, cause, episodes, ...reported }];
  });
  for (const id of [...state.repeats, ...state.edits.flatMap(({ ids }) => ids.slice(1))]) {
    edits.push({
      ...id,
      fate: "dropped",
      cause: "repeats",
      episodes: 0,
      difference: 0,
      interval: [0, 0],
    });
  }
  edits.sort((a, b) => a.round - b.round || a.number - b.number);
  return { incumbent: state.incumbent, edits };
}
