import type { Perturbation } from "./diagnosis.js";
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
  kind: "verify";
  /** Counts this candidate's probes, from 1. */
  number: number;
  harness: string;
  tasks: { task: number; passedBefore: boolean }[];
  /** Whether a change must show twice. */
  confirm: boolean;
};

export type ReplayProbe = {
  kind: "replay";
  number: number;
  /** Its episode in the training sweep is the one to replay. */
  task: number;
  perturbation: Perturbation | undefined;
};

export type Probe = VerifyProbe | ReplayProbe;

/** Where the optimizer stopped. */
export type OptimizerStep =
  | { kind: "probe"; probe: Probe }
  | { kind: "proposed"; proposal: Proposal }
  | { kind: "gave-up"; reason: string };
