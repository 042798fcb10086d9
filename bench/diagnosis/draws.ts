import { uniformInt } from "pure-rand/distribution/uniformInt";
import { type Random, shuffled } from "../../src/search/random.js";

export function pick<T>(items: readonly T[], random: Random): T {
  const item = items[uniformInt(random, 0, Math.max(0, items.length - 1))];
  if (item === undefined) throw new Error("There is nothing to pick from.");
  return item;
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Mixes the chains at random, keeping the order within each. */
export function interleaved<T>(chains: readonly (readonly T[])[], random: Random): T[] {
  const turns = chains.flatMap((chain) => {
    const rest = [...chain];
    return chain.map(() => rest);
  });
  return shuffled(turns, random).flatMap((rest) => rest.splice(0, 1));
}
