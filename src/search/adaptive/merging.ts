/** Finds the harnesses that can be built, and learns which edits get in each other's way. */
import { differing, type EditSet, has, isSubset, members, toggled } from "./edit-set.js";
import type { CombineResult } from "./jobs.js";
import { firstOpenEdit } from "./model.js";
import { at, best, range, sum } from "./numbers.js";
import { type Arm, newArm, type SearchState, type Wish } from "./state.js";
import { t } from "./tune.js";

export type Recipe = { target: EditSet; onto: Arm; edits: number[] };

export function worthOf(set: EditSet, wish: Wish): number {
  let worth = 0;
  for (let edit = 0; edit < set.length; edit++) if (has(set, edit)) worth += wish[edit] as number;
  return worth;
}

export function bestArm(arms: readonly Arm[], wish: Wish): Arm {
  return best(arms, ({ edits }) => worthOf(edits, wish));
}

function recipeFor(arms: readonly Arm[], target: EditSet): Recipe {
  // Only the later edits are applied, so each meets what it was written on.
  const onto = best(arms, ({ edits }) => (isSubset(edits, target) ? members(edits).length : -1));
  return { target, onto, edits: differing(onto.edits, target) };
}

/** An edit can clash only with one that its author did not have, or had and is now missing. */
function meetings(state: SearchState, { onto, edits }: Recipe): number[] {
  let held = onto.edits;
  return edits.flatMap((edit) => {
    const others = differing(at(state.edits, edit).parent, held);
    held = toggled(held, edit);
    return others.map((other) => pairOf(edit, other));
  });
}

function pairOf(a: number, b: number): number {
  const later = Math.max(a, b);
  return (later * (later + 1)) / 2 + Math.min(a, b);
}

export function cleanShare({ merges }: SearchState): number {
  return (merges.clean.length + 2) / (merges.clean.length + merges.clashes.length + 3);
}

/** For each wish, the most promising change of one edit to the best harness that exists. */
export function nextRecipes(state: SearchState): Recipe[] {
  const { arms, merges } = state;
  const clean = new Set(merges.clean);
  const tried = new Set([...arms.map(({ edits }) => edits), ...merges.refused]);
  const share = cleanShare(state);
  const chanceOf = (recipe: Recipe): number => {
    const unknown = meetings(state, recipe).filter((pair) => !clean.has(pair));
    if (merges.clashes.some((group) => group.every((pair) => unknown.includes(pair)))) return 0;
    return share ** unknown.length;
  };
  const open = range(state.edits.length).slice(firstOpenEdit(state));
  const chosen = new Map<EditSet, Recipe>();
  for (const wish of state.wishes) {
    const top = arms
      .map((arm) => ({ arm, worth: worthOf(arm.edits, wish) }))
      .sort((a, b) => b.worth - a.worth)
      .slice(0, t("beam", 3));
    const bar = at(top, 0).worth;
    const moves = top.flatMap(({ arm, worth }) =>
      open.flatMap((edit) => {
        const gain = worth - bar + (has(arm.edits, edit) ? -1 : 1) * at(wish, edit);
        const target = toggled(arm.edits, edit);
        if (gain <= 0 || tried.has(target)) return [];
        const recipe = recipeFor(arms, target);
        const chance = chanceOf(recipe);
        return chance < t("minChance", 0.05) ? [] : [{ recipe, promise: gain * chance }];
      }),
    );
    if (moves.length === 0) continue;
    const { recipe } = best(moves, ({ promise }) => promise);
    chosen.set(recipe.target, recipe);
  }
  return [...chosen.values()];
}

export function recordMerge(state: SearchState, recipe: Recipe, result: CombineResult): void {
  const { merges, arms } = state;
  const pairs = meetings(state, recipe).filter((pair) => !merges.clean.includes(pair));
  if (!result) {
    if (pairs.length > 0) merges.clashes.push(pairs);
    else merges.refused.push(recipe.target);
    return;
  }
  merges.clean.push(...pairs);
  merges.clashes = merges.clashes
    .map((group) => group.filter((pair) => !pairs.includes(pair)))
    .filter((group) => group.length > 0);
  if (arms.some(({ harness }) => harness === result.harness)) merges.refused.push(recipe.target);
  else arms.push(newArm(result.harness, result.characters, recipe.target));
}
