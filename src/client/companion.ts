import { type Budget, budgetSchema } from "../domain/config.js";
import { qaOf } from "../domain/qa.js";
import type { NewRun } from "../store/runs.js";
import { requirePrices } from "./preflight.js";

const EVERY_MINUTES = 60;
/** Of each of its run's limits. In a build QA is one role of three; in an evolution, an auditor. */
const SHARE = { build: 1 / 3, evolution: 1 / 10 };
const SHARE_OF_EPISODES = 1 / 20;

/** The QA that stands beside an evolution or a build, unless it is switched off. */
export function companionOf({ id, spec, tasks, progress }: NewRun): NewRun | undefined {
  const { kind, config } = spec;
  if (!config.qa || (kind !== "evolution" && kind !== "build")) return undefined;
  const budget: Budget = { episodes: Math.ceil(spec.estimatedEpisodes * SHARE_OF_EPISODES) || 1 };
  for (const unit of budgetSchema.keyof().exclude(["episodes"]).options) {
    const limit = config.budget[unit];
    if (limit) budget[unit] = (unit === "tokens" ? Math.ceil : Number)(limit * SHARE[kind]);
  }
  Object.assign(budget, config.qa.budget);
  const grader = config.grader && { ...config.grader, judge: undefined };
  const own = { ...config, budget, grader, optimizer: undefined, planner: undefined };
  requirePrices(own, budget);
  return {
    id: qaOf(id),
    tasks,
    progress: { ...progress, rounds: 0, phase: "checking" },
    spec: {
      ...spec,
      kind: "qa",
      config: own,
      qa: { subject: id, everyMinutes: config.qa.everyMinutes ?? EVERY_MINUTES },
      reservedEpisodes: 0,
      estimatedEpisodes: 0,
      rejected: [],
      adaptive: undefined,
      experiment: undefined,
      optimizerHarness: undefined,
    },
  };
}
