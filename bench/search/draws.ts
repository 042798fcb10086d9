/**
 * Random numbers looked up by key, not drawn in turn. So every policy meets the same tasks, edits
 * and luck, in whatever order it asks for them.
 */
export type Key = number;

/** A key of its own for each `part`. The mixing is MurmurHash3's finalizer. */
export function subkey(key: Key, part: number): Key {
  let mixed = (Math.imul(key, 0x9e3779b1) + Math.imul(part + 1, 0x7feb352d)) | 0;
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return mixed ^ (mixed >>> 16);
}

export function named(key: Key, name: string): Key {
  let result = key;
  for (let index = 0; index < name.length; index++) result = subkey(result, name.charCodeAt(index));
  return result;
}

/** Strictly between 0 and 1. */
export function uniform(key: Key): number {
  return ((key >>> 0) + 0.5) / 2 ** 32;
}

export function normal(key: Key): number {
  const radius = Math.sqrt(-2 * Math.log(uniform(subkey(key, 0))));
  return radius * Math.cos(2 * Math.PI * uniform(subkey(key, 1)));
}

export function sample(key: Key, items: readonly number[], count: number): number[] {
  return items.toSorted((a, b) => subkey(key, a) - subkey(key, b)).slice(0, count);
}

export function range(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => first + index);
}
