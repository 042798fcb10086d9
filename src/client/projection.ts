import type { Outcome } from "../domain/comparison.js";
import type { Spend } from "../domain/run.js";
import type { LedgerLine } from "../store/ledger.js";

export type Projection = Pick<Spend, "tokens" | "usd">;

type SoFar = {
  ledger: readonly LedgerLine[];
  outcomes: Record<Outcome, number>;
  /** Of the episodes that have an outcome. Those under way would make an episode look cheap. */
  finishedTokens: number;
  estimatedEpisodes: number;
};

/** What a run will have spent at its end. Other roles are taken to keep pace with the executor. */
export function project(soFar: SoFar): Projection | undefined {
  const { ledger, outcomes, finishedTokens, estimatedEpisodes } = soFar;
  const finished = outcomes.pass + outcomes.fail + outcomes.error;
  if (finishedTokens === 0 || finished === 0 || finished >= estimatedEpisodes) return undefined;
  const pace = estimatedEpisodes / finished;
  const total: Projection = { tokens: 0, usd: 0 };
  for (const { role, inputTokens, outputTokens, usd } of ledger) {
    const tokens = inputTokens + outputTokens;
    const growth = role === "executor" ? Math.max(1, (pace * finishedTokens) / tokens) : pace;
    total.tokens += Math.round(growth * tokens);
    total.usd = usd === null || total.usd === null ? null : total.usd + growth * usd;
  }
  return total;
}
