/** Each edit's effect in points, for people and the optimizer to read. No decision uses it. */
import type { Model } from "./model.js";
import { normalBelow, sum } from "./numbers.js";
import type { Edit, Scales } from "./state.js";

export const Z_95 = 1.96;
/**
 * The search expects small effects, and so would report a large one as small, within a narrow
 * interval. This spread, in probits, leaves it to the episodes to say.
 */
const OPEN_MINDED_SCALE = 1;

/** For each open edit: the reference harness's score with it, less its score without. */
export function reportEffects(
  model: Model,
  scales: Scales,
  isHeld: (index: number) => boolean,
): Edit["reported"][] {
  const { effects, tasks } = model.fit({
    ...scales,
    edit: Math.max(scales.edit, OPEN_MINDED_SCALE),
  });
  const scoreAt = (shift: number): number =>
    sum(tasks.map(({ mean, variance }) => normalBelow((mean + shift) / Math.sqrt(1 + variance)))) /
    tasks.length;
  const score = scoreAt(0);
  return effects.map(({ mean, variance }, index) => {
    const gain = (effect: number): number =>
      isHeld(index) ? score - scoreAt(-effect) : scoreAt(effect) - score;
    const margin = Z_95 * Math.sqrt(variance);
    return { difference: gain(mean), interval: [gain(mean - margin), gain(mean + margin)] };
  });
}
