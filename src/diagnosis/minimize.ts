import type { Signature } from "../domain/diagnosis.js";
import { allFinished } from "../domain/promises.js";
import { type Oracle, OutOfReplays } from "./oracle.js";

/** Replays that look for flakiness, when the steps do not end as they were recorded to. */
const STABILITY_REPEATS = 5;
/** A test that failed by chance in the record may take many replays to do so again. */
const STABILITY_BATCHES = 4;
/** Steps whose two tests are both repeated, when those ended differently. */
const RECHECKED_STEPS = 3;

/** Tests that keep finding new ways to vary must not keep the search going for ever. */
const PASSES_FOR_FLAKINESS = 6;

export type Reduction = {
  /** Absent when not even the whole episode reproduces its outcome. */
  steps: number[] | undefined;
  /** The steps that the search began from: those with an effect, if they sufficed, or else all. */
  base: readonly number[];
  minimal: boolean;
};

/** Finds steps that reproduce the recorded result, none of which can be dropped. */
export async function reduce(
  oracle: Oracle,
  all: readonly number[],
  effective: readonly number[],
): Promise<Reduction> {
  const base = await startingSet(oracle, all, effective);
  if (!base) return { steps: undefined, base: all, minimal: false };
  const search = new Search(oracle, [...base]);
  try {
    const confirmed = await search.run();
    return { steps: confirmed ? search.kept : undefined, base, minimal: confirmed };
  } catch (error) {
    if (!(error instanceof OutOfReplays)) throw error;
    return { steps: search.kept, base, minimal: false };
  }
}

async function startingSet(
  oracle: Oracle,
  all: readonly number[],
  effective: readonly number[],
): Promise<readonly number[] | undefined> {
  await allFinished([
    oracle.resultOf(effective),
    ...(effective.length > 0 ? [oracle.resultOf([])] : []),
  ]);
  if (await oracle.reproduces(effective)) return effective;
  // Either a step had an effect that was not seen, or something is flaky.
  for (let batch = 0; batch < STABILITY_BATCHES; batch++) {
    await allFinished(Array.from({ length: STABILITY_REPEATS }, () => oracle.replayAgain(all)));
    if (oracle.outcomeIsFlaky) return undefined;
    if (await oracle.reproduces(effective)) return effective;
    if (await oracle.reproduces(all)) return all;
  }
  return undefined;
}

class Search {
  /** For each kept step, the set whose failure to reproduce showed it to be needed. */
  private readonly proofs = new Map<number, readonly number[]>();

  constructor(
    private readonly oracle: Oracle,
    public kept: number[],
  ) {}

  /** Returns false if the result turned out not to reproduce every time. */
  async run(): Promise<boolean> {
    const { oracle } = this;
    for (let passes = 1; ; passes++) {
      const { flakyFacts } = oracle;
      if (await oracle.reproduces([])) this.kept = [];
      await this.sweep();
      const swept = this.kept.length;
      await this.confirm();
      if (oracle.outcomeIsFlaky || !(await oracle.reproduces(this.kept))) return false;
      const learnt = oracle.flakyFacts > flakyFacts && passes < PASSES_FOR_FLAKINESS;
      if (swept === 0 || (this.kept.length === swept && !learnt)) return true;
    }
  }

  /**
   * Drops steps from the end, since a step's dependents come after it. Each try takes as many as
   * are, going by the steps so far, about evenly likely to hold no needed one.
   */
  private async sweep(): Promise<void> {
    let end = this.kept.length;
    let [decided, needed] = [0, 0];
    while (end > 0) {
      let size = Math.min(end, Math.max(1, Math.floor((Math.LN2 * (decided + 2)) / (needed + 1))));
      if (!(await this.drop(end - size, size))) {
        // The last needed step is among these, so halve until it stands alone.
        while (size > 1) {
          const half = size >> 1;
          const dropped = await this.drop(end - half, half);
          if (dropped) [end, decided] = [end - half, decided + half];
          size = dropped ? size - half : half;
        }
        this.proofs.set(this.kept[end - 1] as number, this.kept.toSpliced(end - 1, 1));
        needed += 1;
      }
      [end, decided] = [end - size, decided + size];
    }
  }

  private async drop(start: number, count: number): Promise<boolean> {
    const rest = this.kept.toSpliced(start, count);
    const reproduces = await this.oracle.reproduces(rest, true);
    if (reproduces) this.kept = rest;
    return reproduces;
  }

  /** Replays the result once more, and again without each of its steps. These do not depend on each other. */
  private async confirm(): Promise<void> {
    const { oracle, kept } = this;
    const without = kept.map((_, index) => kept.toSpliced(index, 1));
    const results = await allFinished([...without, kept].map((steps) => oracle.replayAgain(steps)));

    // A needed step is missed in the same way each time, unless something is flaky.
    const doubtful: (readonly number[])[] = [];
    for (const [index, steps] of without.entries()) {
      const proof = this.proofs.get(kept[index] as number) ?? steps;
      const differs = !oracle.alike(await oracle.resultOf(proof), results[index] as Signature);
      if (differs && doubtful.length < 2 * RECHECKED_STEPS) doubtful.push(proof, steps);
    }
    await allFinished(doubtful.map((steps) => oracle.replayAgain(steps)));
    this.kept =
      without.findLast((_, index) => oracle.isRecorded(results[index] as Signature)) ?? kept;
  }
}
