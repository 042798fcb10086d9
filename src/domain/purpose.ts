import type { Arm, Purpose } from "./episode.js";

export const SIDES = ["baseline", "candidate"] as const;
export type Side = (typeof SIDES)[number];

/** Every reason for which an episode runs. Episodes of different purposes are separate samples. */
export const purposes = {
  eval: "eval",
  imported: "imported",
  compare: (side: Side): Purpose => `compare/${side}`,
  /** Without the part of this number. 0 is the whole harness. */
  ablate: (part: number): Purpose => `ablate/${part}`,
  train: (round: number): Purpose => `train/${round}`,
  candidate: (round: number, number: number): Purpose => `candidate/${round}/${number}`,
  selfUpdate: (version: number): Purpose => `self-update/${version}`,
  trial: (version: number, probe: number): Purpose => `trial/${version}/${probe}`,
  analysis: (round: number): Purpose => `analysis/${round}`,
  race: "race",
  probes: (round: number): Purpose => `probe/${round}/`,
  probe: (round: number, number: number, probe: number): Purpose =>
    `probe/${round}/${number}/${probe}`,
  screening: (round: number, number: number): Purpose => `screening/${round}/${number}`,
  validation: (round: number): Purpose => `validation/${round}`,
  rerun: (round: number): Purpose => `rerun/${round}`,
  rollback: (round: number): Purpose => `rollback/${round}`,
  selection: (round: number): Purpose => `selection/${round}`,
  recheck: "recheck",
  review: (episode: string): Purpose => `review/${episode}`,
  checks: (iteration: number): Purpose => `checks/${iteration}`,
  plan: (iteration: number): Purpose => `plan/${iteration}`,
  iteration: (iteration: number): Purpose => `iteration/${iteration}`,
  test: (side: Side | "last"): Purpose => `test/${side}`,
} as const;

/** Under the adaptive protocol, the search itself asks for these. */
export function isRaced(purpose: Purpose): boolean {
  return purpose === purposes.race || purpose.startsWith("train/");
}

export function isProbe(purpose: Purpose): boolean {
  return purpose.startsWith("probe/");
}

export function isFinalTest(purpose: Purpose): boolean {
  return purpose.startsWith("test/");
}

/** The final test's arms. A harness that has two of the roles is run once, in the first. */
export function testArms(initial: string, selected: string, last = initial): Arm[] {
  return [
    { purpose: purposes.test("baseline"), harness: initial },
    { purpose: purposes.test("candidate"), harness: selected },
    { purpose: purposes.test("last"), harness: last },
  ].filter((arm, index, all) => all.findIndex(({ harness }) => harness === arm.harness) === index);
}
