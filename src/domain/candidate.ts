import type { Proposal } from "./run.js";

/** What one candidate starts from. */
export type Assignment = {
  run: string;
  round: number;
  number: number;
  /** The harness to improve, and the round that kept it. */
  parent: { harness: string; round: number };
  /** The round whose training sweep is the evidence. */
  sweptInRound: number;
};

export type VerifyProbe = {
  /** Counts this candidate's probes, from 1. */
  number: number;
  harness: string;
  tasks: { task: number; passedBefore: boolean }[];
  /** Whether a change must show twice. */
  confirm: boolean;
};

/** Where the optimizer stopped. */
export type OptimizerStep =
  | { kind: "verify"; probe: VerifyProbe }
  | { kind: "proposed"; proposal: Proposal }
  | { kind: "gave-up"; reason: string };
