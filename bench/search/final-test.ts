import type { Comparison } from "../../src/domain/comparison.js";
import { decide } from "../../src/search/compare.js";
import type { Simulator } from "./simulator.js";
import type { Harness } from "./world.js";

const REPEATS = 3;

export function fixedTest(simulator: Simulator, selected: Harness): Comparison["verdict"] {
  const { test, initial } = simulator.world;
  const tasks = Array.from({ length: REPEATS }, () => test).flat();
  const [baseline = [], candidate] = simulator.sweep([...new Set([initial, selected])], tasks);
  if (!candidate) return "undecided";
  const leads = test.map(() => 0);
  for (const [index, outcome] of candidate.entries()) {
    const task = index % test.length;
    leads[task] =
      (leads[task] ?? 0) + Number(outcome === "pass") - Number(baseline[index] === "pass");
  }
  return decide(leads).verdict;
}
