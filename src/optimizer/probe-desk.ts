import type { Probe } from "../domain/candidate.js";

type Unnumbered<P> = P extends Probe ? Omit<P, "number"> : never;

/** Unwinds the optimizer, so that the workflow can run the probe as activities of its own. */
export class ProbeRequested extends Error {
  constructor(readonly probe: Probe) {
    super("The optimizer asked for a probe.");
  }
}

/** Numbers one candidate's probes, and charges them all to its one budget. */
export class ProbeDesk {
  private asked = 0;

  constructor(
    public unitsLeft: number,
    /** How many of them the workflow has run. */
    private readonly answered: number,
  ) {}

  refusal(units: number): string | undefined {
    return units > this.unitsLeft ? `only ${this.unitsLeft} units left.` : undefined;
  }

  /** Returns the probe's number once its results are in the store. Until then it throws. */
  ask(probe: Unnumbered<Probe>, units: number): number {
    this.asked += 1;
    this.unitsLeft -= units;
    if (this.asked > this.answered) throw new ProbeRequested({ ...probe, number: this.asked });
    return this.asked;
  }
}
