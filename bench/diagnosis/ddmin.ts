import { times } from "./draws.js";

/** Zeller and Hildebrandt's ddmin (2002): try the subsets, then their complements, then cut finer. */
export async function ddmin(
  all: readonly number[],
  reproduces: (steps: readonly number[]) => Promise<boolean> | boolean,
): Promise<readonly number[]> {
  const firstReproducing = async (candidates: number[][]): Promise<number[] | undefined> => {
    for (const candidate of candidates) if (await reproduces(candidate)) return candidate;
    return undefined;
  };
  let steps = all;
  let parts = 2;
  while (steps.length > 1) {
    const edge = (part: number): number => Math.floor((part * steps.length) / parts);
    const subsets = times(parts, (part) => steps.slice(edge(part), edge(part + 1)));
    const subset = await firstReproducing(subsets);
    if (subset) {
      [steps, parts] = [subset, 2];
      continue;
    }
    // With two parts, the complements are the subsets that were just tried.
    const complements = times(parts > 2 ? parts : 0, (part) =>
      steps.toSpliced(edge(part), edge(part + 1) - edge(part)),
    );
    const complement = await firstReproducing(complements);
    if (complement) [steps, parts] = [complement, parts - 1];
    else if (parts < steps.length) parts = Math.min(2 * parts, steps.length);
    else break;
  }
  return steps;
}
