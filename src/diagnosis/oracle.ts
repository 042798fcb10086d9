import type { Signature } from "../domain/diagnosis.js";

/** So many unstable errors of one shape are one error with a random value in it. */
const VARIANTS_OF_ONE_ERROR = 3;

export class OutOfReplays extends Error {}

function factsOf({ outcome, failedTests, errors }: Signature): string[] {
  return [
    `outcome ${outcome}`,
    ...failedTests.map((name) => `test ${name}`),
    ...errors.map((line) => `error ${line}`),
  ];
}

function shapeOf(fact: string): string {
  return fact.startsWith("error ") ? fact.replace(/(["']).*?\1|\w*\d\w*/g, "") : fact;
}

function difference(a: readonly string[], b: readonly string[]): string[] {
  const [inA, inB] = [new Set(a), new Set(b)];
  return [...a.filter((fact) => !inB.has(fact)), ...b.filter((fact) => !inA.has(fact))];
}

/**
 * Says whether a set of steps ends as the recorded episode did, replaying each set once unless
 * asked again. A test or an error on which two replays of one set disagree is flaky, and from then
 * on counts for nothing.
 */
export class Oracle {
  replays = 0;
  private readonly seen = new Map<string, Signature>();
  private readonly unstable = new Set<string>();

  constructor(
    private readonly recorded: Signature,
    private readonly replay: (steps: readonly number[], restores: boolean) => Promise<Signature>,
    private readonly maxReplays = Infinity,
  ) {}

  /** Grows whenever something new turns out to be flaky. */
  get flakyFacts(): number {
    return this.unstable.size;
  }

  get outcomeIsFlaky(): boolean {
    return this.unstable.has(`outcome ${this.recorded.outcome}`);
  }

  /** `restores` lets a replay begin from a checkpoint, where no claim rests on it alone. */
  async reproduces(steps: readonly number[], restores = false): Promise<boolean> {
    return this.isRecorded(this.known(steps) ?? (await this.replayAgain(steps, restores)));
  }

  known(steps: readonly number[]): Signature | undefined {
    return this.seen.get(steps.join());
  }

  async resultOf(steps: readonly number[]): Promise<Signature> {
    return this.known(steps) ?? this.replayAgain(steps);
  }

  async replayAgain(steps: readonly number[], restores = false): Promise<Signature> {
    if (this.replays >= this.maxReplays) throw new OutOfReplays();
    this.replays += 1;
    const result = await this.replay(steps, restores);
    const earlier = this.seen.get(steps.join());
    if (!earlier) this.seen.set(steps.join(), result);
    for (const fact of difference(factsOf(earlier ?? result), factsOf(result))) {
      if (!this.isFlaky(fact)) this.unstable.add(fact);
    }
    return result;
  }

  isRecorded(result: Signature): boolean {
    return this.alike(result, this.recorded);
  }

  alike(a: Signature, b: Signature): boolean {
    return (
      a.outcome === b.outcome &&
      difference(factsOf(a), factsOf(b)).every((fact) => this.isFlaky(fact))
    );
  }

  private isFlaky(fact: string): boolean {
    const variants = [...this.unstable].filter((other) => shapeOf(other) === shapeOf(fact));
    return variants.includes(fact) || variants.length >= VARIANTS_OF_ONE_ERROR;
  }
}
