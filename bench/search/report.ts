import { rounded } from "../support.js";
import type { Row } from "./measure.js";
import type { Target } from "./targets.js";

export type Report = { simulated: true; seeds: number; results: Row[]; targets: Target[] };

export function printJson(report: Report): void {
  const shorten = (_: string, value: unknown): unknown =>
    typeof value === "number" ? rounded(value, 4) : value;
  console.log(JSON.stringify(report, shorten, 2));
}

export function printTables({ seeds, results, targets }: Report): void {
  console.log(`Simulated: means of ${seeds} seeds, ± one standard error.`);
  console.log("Gains are true gains in points, and times are in mean episode lengths.");
  console.table(
    results.map((row) => ({
      world: row.world,
      policy: row.policy,
      budget: row.budget,
      episodes: rounded(row.episodes, 0),
      proposals: rounded(row.proposals, 0),
      gain: `${row.gain.toFixed(2)} ±${row.gainError.toFixed(2)}`,
      "harmed %": `${(100 * row.harmed).toFixed(1)} ±${(100 * row.harmedError).toFixed(1)}`,
      "search time": rounded(row.searchTime, 0),
      "with test": rounded(row.totalTime, 0),
      "test episodes": rounded(row.testEpisodes, 0),
      "better %": rounded(100 * row.better),
    })),
  );
  if (targets.length === 0) return;
  console.log(
    "Targets of `adaptive`. Bounds that come from paper's figures allow two standard errors.",
  );
  console.table(
    targets.map(({ target, bound, value, met }) => ({
      target,
      bound: rounded(bound, 3),
      measured: rounded(value, 3),
      result: met ? "met" : "NOT MET",
    })),
  );
}
