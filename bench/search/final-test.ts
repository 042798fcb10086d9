import type { Comparison, Outcome } from "../../src/domain/comparison.js";
import { decide } from "../../src/search/compare.js";
import { decideAtLook, looksOf } from "../../src/search/sequential.js";
import type { Simulator } from "./simulator.js";
import type { Harness } from "./world.js";

const REPEATS = 3;

/** Compares the selected harness with the initial one. As in a run, each look waits for its episodes. */
export function finalTest(
  simulator: Simulator,
  selected: Harness,
  stopsEarly: boolean,
): Comparison["verdict"] {
  const { initial, test } = simulator.world;
  const arms = [...new Set([initial, selected])];
  const gains = test.map(() => 0);
  let done = 0;
  for (const look of looksOf(REPEATS, { stopsEarly, arms: arms.length })) {
    const tasks = Array.from({ length: look - done }, () => test).flat();
    const [before, after = before] = simulator.sweep(arms, tasks) as [Outcome[], Outcome[]?];
    for (const [index, outcome] of after.entries()) {
      const lead = Number(outcome === "pass") - Number(before[index] === "pass");
      gains[index % test.length] = (gains[index % test.length] ?? 0) + lead;
    }
    done = look;
    const { verdict, stop } = stopsEarly
      ? decideAtLook({ gains }, look, REPEATS)
      : { ...decide(gains), stop: true };
    if (stop) return verdict;
  }
  return "undecided";
}
