/** The ways in which the simulated executor fails a task that it knows how to solve. */
export const WEAKNESSES = [
  "skips-tests",
  "misses-edge-cases",
  "edits-build-output",
  "edits-tests",
  "discards-work",
  "trusts-stale-runner",
  "installs-packages",
] as const;

export type Weakness = (typeof WEAKNESSES)[number];
