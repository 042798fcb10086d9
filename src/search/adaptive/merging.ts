/** Finds the harnesses that can be built, and learns which edits get in each other's way. */
import { differing, type EditSet, has, isSubset, members, NO_EDITS, toggled } from "./edit-set.js";
import type { CombineResult } from "./jobs.js";
import { at, best } from "./numbers.js";
import { type Arm, armOf, firstOpenEdit, newArm, type SearchState, type Wish } from "./state.js";

/** How many of the best arms a wish tries to improve. */
const STARTS = 3;
const LEAST_CHANCE = 0.05;

export type Recipe = { onto: Arm; target: EditSet };
type Prospect = Recipe & { chance: number };

function worthOf(set: EditSet, wish: Wish): number {
  let worth = 0;
  for (let edit = 0; edit < set.length; edit++) if (has(set, edit)) worth += wish[edit] as number;
  return worth;
}

export function bestArm(arms: readonly Arm[], wish: Wish): Arm {
  return best(arms, ({ edits }) => worthOf(edits, wish));
}

/** The share of pairs of edits that merge. It starts at two in three. */
export function cleanShare({ merges }: SearchState): number {
  return (merges.clean.length + 2) / (merges.clean.length + merges.clashes.length + 3);
}

/** For each wish, the change of one edit that promises most over the best harness that exists. */
export function nextRecipes(state: SearchState, wishes: readonly Wish[]): Recipe[] {
  const first = firstOpenEdit(state);
  const closed = armOf(state, state.incumbent).edits.padEnd(first, "0").slice(0, first);
  const current = state.arms.filter(({ edits }) => edits.padEnd(first, "0").startsWith(closed));
  const prospectOf = prospector(state);
  const recipes = new Set<Recipe>();
  for (const wish of wishes) {
    const starts = current
      .map(({ edits }) => ({ edits, worth: worthOf(edits, wish) }))
      .sort((a, b) => b.worth - a.worth)
      .slice(0, STARTS);
    let leader: Prospect | undefined;
    let promise = 0;
    for (const { edits, worth } of starts) {
      for (let edit = first; edit < wish.length; edit++) {
        const gain = worth - at(starts, 0).worth + (has(edits, edit) ? -1 : 1) * at(wish, edit);
        const prospect = gain > promise ? prospectOf(toggled(edits, edit)) : undefined;
        if (!prospect || prospect.chance < LEAST_CHANCE || gain * prospect.chance <= promise)
          continue;
        [leader, promise] = [prospect, gain * prospect.chance];
      }
    }
    if (leader) recipes.add(leader);
  }
  return [...recipes];
}

/** Says how to build a set of edits and how likely that is to work, unless it has been tried. */
function prospector(state: SearchState): (target: EditSet) => Prospect | undefined {
  const { arms, merges } = state;
  const clean = new Set(merges.clean);
  const tried = new Set([...arms.map(({ edits }) => edits), ...merges.refused]);
  const largestFirst = arms
    .map((arm) => ({ arm, size: members(arm.edits).length }))
    .sort((a, b) => b.size - a.size);
  const prospects = new Map<EditSet, Prospect>();
  const assess = (target: EditSet): Prospect => {
    // Edits cannot be taken out, so a harness is built up from the largest one that it contains.
    const onto = largestFirst.find(({ arm }) => isSubset(arm.edits, target))?.arm ?? at(arms, 0);
    const unknown = meetings(state, { onto, target }).filter((pair) => !clean.has(pair));
    const doomed = merges.clashes.some((group) => group.every((pair) => unknown.includes(pair)));
    return { onto, target, chance: doomed ? 0 : cleanShare(state) ** unknown.length };
  };
  return (target) => {
    if (tried.has(target)) return undefined;
    const prospect = prospects.get(target) ?? assess(target);
    prospects.set(target, prospect);
    return prospect;
  };
}

/** An edit can clash only with one that its parent lacked, or with the lack of one that it had. */
function meetings(state: SearchState, { onto, target }: Recipe): number[] {
  const pairs: number[] = [];
  let held = onto.edits;
  for (const edit of differing(held, target)) {
    for (const other of differing(at(state.edits, edit).parent, held))
      pairs.push(pairOf(edit, other));
    held = toggled(held, edit);
  }
  return pairs;
}

/** Numbers the pairs, in the order of their later edit. */
function pairOf(a: number, b: number): number {
  const later = Math.max(a, b);
  return (later * (later + 1)) / 2 + Math.min(a, b);
}

export function recordMerge(state: SearchState, recipe: Recipe, result: CombineResult): void {
  const { merges, arms } = state;
  const pairs = meetings(state, recipe).filter((pair) => !merges.clean.includes(pair));
  if (!result) {
    if (pairs.length > 0) merges.clashes.push(pairs);
    else merges.refused.push(recipe.target);
    return;
  }
  merges.clean.push(...new Set(pairs));
  merges.clashes = merges.clashes
    .map((group) => group.filter((pair) => !pairs.includes(pair)))
    .filter((group) => group.length > 0);
  if (arms.some(({ harness }) => harness === result.harness)) merges.refused.push(recipe.target);
  else arms.push(newArm(result.harness, result.characters, recipe.target));
}

/** Keeps a long run's state small, by forgetting what only closed edits could use. */
export function forgetClosed(state: SearchState): void {
  const first = firstOpenEdit(state);
  const { merges, tickets } = state;
  const isOpen = (pair: number): boolean => pair >= pairOf(first, 0);
  const pending = new Set(tickets.map(({ job }) => job.kind === "episode" && job.harness));
  const closed = armOf(state, state.incumbent).edits.slice(0, first);
  merges.clean = merges.clean.filter(isOpen);
  merges.clashes = merges.clashes.filter((group) => group.every(isOpen));
  merges.refused = merges.refused.filter((edits) => edits.length > first);
  const isNew = (edits: EditSet): boolean =>
    edits.length > state.edits.length - state.settings.candidates;
  const isCurrent = (edits: EditSet): boolean =>
    isNew(edits) || differing(edits.slice(0, first), closed).length === 0;
  state.arms = state.arms.filter(
    ({ harness, edits, runs }) =>
      runs > 0 || pending.has(harness) || edits === NO_EDITS || isCurrent(edits),
  );
}
