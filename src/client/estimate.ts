import { type RunSpec, type RunTask, splitSizes } from "../domain/run.js";
import { detectableEffect } from "../search/power.js";
import type { ClientContext, Estimate } from "./context.js";

/** What a run will cost and can show, as far as that is known before it starts. */
export async function estimate(
  context: ClientContext,
  run: string,
  spec: RunSpec,
  tasks: readonly RunTask[],
): Promise<Estimate> {
  const { config, estimatedEpisodes: episodes, reservedEpisodes, sandbox } = spec;
  const { executor, optimizer, rounds, candidates, budget } = config;
  if (budget.episodes !== undefined && budget.episodes < episodes) {
    const text = `The budget of ${budget.episodes} episodes is below the estimate, so the run will probably pause before it ends. It needs about ${episodes}.`;
    context.emit({ kind: "notice", text });
  }
  const selfUpdates = config.selfEvolution ? Math.max(0, rounds - 1) : 0;
  const usual = await usualEpisodeCost(context, executor.model);
  return {
    run,
    episodes,
    reservedEpisodes,
    sandbox,
    detectable: ["evolution", "compare"].includes(spec.kind) ? detectable(spec, tasks) : undefined,
    tasks: spec.kind === "evolution" ? splitSizes(tasks) : { all: tasks.length },
    maxExecutorCalls: episodes * executor.maxTurns,
    maxOptimizerCalls: optimizer
      ? rounds * candidates * optimizer.maxTurns + selfUpdates * config.selfUpdate.maxTurns
      : 0,
    executorTokens: usual && Math.round(usual.tokens * episodes),
    executorUsd: usual?.usd ? usual.usd * episodes : undefined,
  };
}

/** From this home's latest run with the same executor model. */
async function usualEpisodeCost(
  { store }: ClientContext,
  model: string,
): Promise<{ tokens: number; usd: number } | undefined> {
  for (const { id } of (await store.runs.list()).toReversed()) {
    if ((await store.runs.spec(id)).config.executor.model !== model) continue;
    const { spent, ledger } = await store.runs.state(id);
    const line = ledger.find(({ role }) => role === "executor");
    if (!line || spent.episodes === 0) continue;
    const tokens = line.inputTokens + line.outputTokens;
    return { tokens: tokens / spent.episodes, usd: (line.usd ?? 0) / spent.episodes };
  }
  return undefined;
}

function detectable({ repeats }: RunSpec, tasks: readonly RunTask[]): Estimate["detectable"] {
  const tested = tasks.filter(({ split = "test" }) => split === "test");
  const families = new Set(tested.map(({ family }) => family)).size;
  const size = { tasks: tested.length, families, repeats };
  return { ...size, effect: detectableEffect(size) ?? null };
}
