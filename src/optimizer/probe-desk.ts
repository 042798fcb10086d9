import { outOfBounds, type ToolResult } from "../agent/tool.js";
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
  readonly use = { probes: 0, probeUnits: 0 };

  constructor(
    public unitsLeft: number,
    /** How many of them the workflow has run. */
    private readonly answered: number,
  ) {}

  refusal(units: number): ToolResult | undefined {
    return units > this.unitsLeft ? outOfBounds(`only ${this.unitsLeft} units left.`) : undefined;
  }

  /** Returns the probe's number once its results are in the store. Until then it throws. */
  ask(probe: Unnumbered<Probe>, units: number): number {
    const number = ++this.use.probes;
    this.use.probeUnits += units;
    this.unitsLeft -= units;
    if (number > this.answered) throw new ProbeRequested({ ...probe, number });
    return number;
  }
}
