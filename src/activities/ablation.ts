import type { PartEffect } from "../domain/ablation.js";
import type { Conclusion } from "../domain/run.js";
import { compareOutcomes } from "../search/compare.js";
import { effectOf, unlessCollapsed } from "../search/verdicts.js";
import { meanTokens, reportOn } from "./harness-report.js";
import { recordsOf } from "./panel.js";
import type { RunContext } from "./run-context.js";
import { pairUp, type Side } from "./sides.js";

/** The parts share the level, so that the chance of any false verdict among them stays at 5%. */
export async function ablationResult(
  run: RunContext,
  whole: Side,
  without: readonly Side[],
): Promise<Conclusion> {
  const report = await reportOn(run, whole);
  const collapsed = (await recordsOf(run).report())?.collapsed;
  const parts = (run.spec.parts ?? []).map((part, index): PartEffect => {
    const side = without[index] as Side;
    const measured = compareOutcomes(pairUp(run, side, whole), 1 / without.length);
    const comparison = unlessCollapsed(measured, collapsed);
    const uses = Object.entries(report.use).filter(
      ([used]) =>
        used === part.name || [":", "/"].some((mark) => used.startsWith(part.name + mark)),
    );
    const neverActed = side.episodes.every(({ grade }) => grade?.carried);
    return {
      ...part,
      comparison,
      effect: effectOf(comparison, neverActed),
      tokens: meanTokens(whole.episodes) - meanTokens(side.episodes),
      usedIn: uses.length > 0 ? Math.max(...uses.map(([, count]) => count)) : undefined,
    };
  });
  return { state: "completed", ablate: { harness: whole.harness, parts, reports: [report] } };
}
