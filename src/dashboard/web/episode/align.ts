import { diffArrays } from "diff";
import type { TraceStep } from "../../../client/index.js";

export type Pair = {
  position: number;
  sides: [TraceStep | undefined, TraceStep | undefined];
  same: boolean;
};

/** `shared` is how many pairs come before the two part, in a call or in what it gave. */
export function align(
  left: readonly TraceStep[],
  right: readonly TraceStep[],
): { pairs: Pair[]; shared: number } {
  const pairs: Pair[] = [];
  let [inLeft, inRight] = [0, 0];
  const pairUp = (fromLeft: number, fromRight: number): void => {
    for (let row = 0; row < Math.max(fromLeft, fromRight); row++) {
      const a = row < fromLeft ? left[inLeft++] : undefined;
      const b = row < fromRight ? right[inRight++] : undefined;
      const same = a?.label === b?.label && a?.output === b?.output;
      pairs.push({ position: pairs.length, sides: [a, b], same });
    }
  };
  const labels = (steps: readonly TraceStep[]): string[] => steps.map(({ label }) => label);
  let [onlyLeft, onlyRight] = [0, 0];
  for (const { added, removed, count } of diffArrays(labels(left), labels(right))) {
    if (removed) onlyLeft += count;
    else if (added) onlyRight += count;
    else {
      pairUp(onlyLeft, onlyRight);
      pairUp(count, count);
      [onlyLeft, onlyRight] = [0, 0];
    }
  }
  pairUp(onlyLeft, onlyRight);
  const parting = pairs.findIndex(({ same }) => !same);
  return { pairs, shared: parting < 0 ? pairs.length : parting };
}
