import type { Purpose } from "./episode.js";

export const SIDES = ["baseline", "candidate"] as const;
export type Side = (typeof SIDES)[number];

/** Every reason for which an episode runs. Episodes of different purposes are separate samples. */
export const purposes = {
  eval: "eval",
  imported: "imported",
  compare: (side: Side): Purpose => `compare/${side}`,
  train: (round: number): Purpose => `train/${round}`,
  candidate: (round: number, number: number): Purpose => `candidate/${round}/${number}`,
  analysis: (round: number): Purpose => `analysis/${round}`,
  probe: (round: number, number: number, probe: number): Purpose =>
    `probe/${round}/${number}/${probe}`,
  screening: (round: number, number: number): Purpose => `screening/${round}/${number}`,
  validation: (round: number): Purpose => `validation/${round}`,
  rerun: (round: number): Purpose => `rerun/${round}`,
  selection: (round: number): Purpose => `selection/${round}`,
  test: (side: Side): Purpose => `test/${side}`,
} as const;

export function isFinalTest(purpose: Purpose): boolean {
  return SIDES.some((side) => purposes.test(side) === purpose);
}
