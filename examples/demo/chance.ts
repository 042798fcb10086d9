import { createHash } from "node:crypto";

/** Draws that are named rather than ordered, so that adding one leaves the others as they were. */
export class Chance {
  constructor(private readonly seed: string) {}

  happens(name: string, probability: number): boolean {
    return this.fraction(name) < probability;
  }

  shuffled<Item>(name: string, items: readonly Item[]): Item[] {
    return items
      .map((item, index) => ({ item, place: this.fraction(`${name} ${index}`) }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);
  }

  fraction(name: string): number {
    return createHash("sha256").update(`${this.seed}\n${name}`).digest().readUInt32BE() / 2 ** 32;
  }
}
