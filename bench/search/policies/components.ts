import type { Simulator } from "../simulator.js";
import type { Harness } from "../world.js";

const MAX_COMPONENTS = 20;
const UNEDITED = "initial";

/** A harness as the peers see it: named texts. Here each text lists the edits made to it. */
export type Texts = Record<string, string>;

/**
 * The simulator for a peer that rewrites one text at a time and merges whole texts. Two edits of
 * one text cannot be merged, so the number of texts gives the world's share of conflicts.
 */
export class Components {
  readonly initial: Texts;

  constructor(private readonly simulator: Simulator) {
    const count = Math.min(MAX_COMPONENTS, Math.round(1 / simulator.world.parameters.conflict));
    this.initial = Object.fromEntries(
      Array.from({ length: count }, (_, index) => [`text${index}`, UNEDITED]),
    );
  }

  evaluate(texts: Texts, tasks: readonly number[]): number[] {
    const outcomes = this.simulator.sweep([this.harnessOf(texts)], tasks).flat();
    return outcomes.map((outcome) => Number(outcome === "pass"));
  }

  rewrite(texts: Texts, names: readonly string[]): Texts {
    const parent = this.harnessOf(texts);
    const rewritten = (name: string): string =>
      `${texts[name]} ${this.simulator.proposeWithoutProbes(parent).edit.number}`;
    return Object.fromEntries(names.map((name) => [name, rewritten(name)]));
  }

  harnessOf(texts: Texts): Harness {
    const numbers = Object.values(texts).flatMap((text) => text.split(" ").slice(1));
    return this.simulator.world.withProposals(numbers.map(Number));
  }
}
