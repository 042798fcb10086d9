import type { Budget } from "../domain/config.js";
import type { Spend } from "../domain/run.js";

/** What the final comparison will take, going by the episodes so far. */
export type Reserve = { episodes: number; tokens: number; usd: number; hours: number };

/** What a model call uses up. */
export const METERED_UNITS = ["tokens", "usd"] as const;
export type MeteredUnit = (typeof METERED_UNITS)[number];
export type Amount = Record<MeteredUnit, number>;

export function reserveFor(episodes: number, spent: Spend, executor: Amount): Reserve {
  const scale = spent.episodes > 0 ? episodes / spent.episodes : 0;
  return {
    episodes,
    tokens: executor.tokens * scale,
    usd: executor.usd * scale,
    hours: spent.hours * scale,
  };
}

/** The budget that allows no further model call. Episodes are checked as each one begins. */
export function exhaustedUnit(
  budget: Budget,
  spent: Spend,
  reserve: Reserve,
): keyof Budget | undefined {
  return (["tokens", "usd", "hours"] as const).find(
    (name) => (spent[name] ?? 0) + reserve[name] >= (budget[name] ?? Infinity),
  );
}

export function describeBudget(
  unit: keyof Budget,
  budget: Budget,
  spent: Spend,
  reserve: Reserve,
  nextCall = 0,
): string {
  const amount = (value: number): string =>
    value.toLocaleString("en-US", { maximumFractionDigits: unit === "tokens" ? 0 : 3 });
  const keptBack = reserve[unit] > 0 ? `, ${amount(reserve[unit])} kept for the final test` : "";
  const next = nextCall > 0 ? `, about ${amount(nextCall)} needed for the next call` : "";
  return `the ${unit} budget of ${amount(budget[unit] ?? 0)} is reached (${amount(spent[unit] ?? 0)} spent${keptBack}${next})`;
}
