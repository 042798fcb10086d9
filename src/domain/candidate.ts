import type { Perturbation } from "./diagnosis.js";

/** A self-update opens a round, ahead of its candidates, and takes this number among them. */
export const SELF_UPDATE = 0;

/** What one conversation of the optimizer starts from. */
export type Assignment = {
  run: string;
  round: number;
  number: number;
  /** The harness to improve, and the round that kept it. */
  parent: { harness: string; round: number };
  /** The round whose training sweep is the evidence. */
  sweptInRound: number;
  /** The version of its own harness that the optimizer works with. */
  optimizer: { version: number; harness: string };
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

/** The trial run of a version of the optimizer's own harness. */
export type TrialProbe = { kind: "trial"; number: number; harness: string };

export type Probe = VerifyProbe | ReplayProbe | TrialProbe;

/** Where the optimizer stopped: at a probe with no answer yet, at an outside agent's turn, or at its end. */
export type OptimizerStep<End> = { probe: Probe } | { awaitsTurn: number } | { end: End };
