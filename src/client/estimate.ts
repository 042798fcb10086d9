import { type Budget, modelOf, modelRoles } from "../domain/config.js";
import { NO_USAGE } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { type RunSpec, type RunTask, splitSizes } from "../domain/run.js";
import { costOf } from "../models/prices.js";
import { detectableEffect } from "../search/power.js";
import type { ClientContext, Estimate } from "./context.js";

/** Guesses, for a model that this home has not run. Other agents have far longer prompts. */
const GUESSED_TOKENS = { builtin: 250_000, outside: 1_000_000, conversation: 1_000_000 };
/** Each call sends the whole conversation again, so nearly all tokens are input. */
const GUESSED_CALL = { ...NO_USAGE, inputTokens: 20_000, outputTokens: 400 };
/** A default budget is there to stop a runaway, and ordinary runs should never meet it. */
const HEADROOM = 4;
const LEAST_DEFAULT_TOKENS = 10_000_000;
/** A watch never ends, so its default budget is for this many periods. */
const WATCHED_PERIODS = 30;
/** What a grader's questions are taken to come to in each round, in conversations. */
const GRADING_PER_ROUND = 5;

type Cost = { tokens: number; usd: number | undefined };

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
  const usual = await usualEpisodeCost(context, spec);
  const episode = usual ?? guess(executor, guessedEpisodeTokens(spec));
  const paid = modelOf(config, "optimizer");
  const optimizing =
    paid && guess(paid, (rounds * candidates + selfUpdates) * GUESSED_TOKENS.conversation);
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
    basis: usual ? "last run" : "guess",
    executorTokens: Math.round(episode.tokens * episodes),
    executorUsd: episode.usd === undefined ? undefined : episode.usd * episodes,
    optimizerTokens: optimizing?.tokens ?? 0,
    optimizerUsd: optimizing?.usd,
  };
}

/** In tokens, which need no price. Nothing, for a run that has a budget or calls no model. */
export async function defaultBudget(
  context: ClientContext,
  spec: RunSpec,
): Promise<Budget | undefined> {
  const { kind, config, estimatedEpisodes } = spec;
  const isFree = kind === "mining" || spec.testCheck || modelRoles(config).length === 0;
  if (isFree || Object.values(config.budget).some(Boolean)) return undefined;
  // The last run's tasks may have been far smaller than these.
  const usual = (await usualEpisodeCost(context, spec))?.tokens ?? 0;
  const episodes = estimatedEpisodes * (kind === "qa" ? WATCHED_PERIODS : 1);
  const expected =
    episodes * Math.max(usual, guessedEpisodeTokens(spec)) +
    conversationsOf(spec) * GUESSED_TOKENS.conversation;
  return { tokens: Math.max(LEAST_DEFAULT_TOKENS, Math.ceil(HEADROOM * expected)) };
}

/** Of every role but the executor. A build's iteration has the planner's and QA's. */
function conversationsOf({ kind, config, estimatedEpisodes }: RunSpec): number {
  const grading = config.grader ? GRADING_PER_ROUND * (config.grader.rounds + 1) : 0;
  if (kind === "build") return 2 * estimatedEpisodes;
  return grading + (kind === "evolution" ? config.rounds * (config.candidates + 1) : 0);
}

function guessedEpisodeTokens({ config: { executor } }: RunSpec): number {
  const tokens = GUESSED_TOKENS[executor.agent === "builtin" ? "builtin" : "outside"];
  return Math.min(tokens, executor.maxEpisodeTokens);
}

function guess(settings: ModelSettings, tokens: number): Cost {
  const calls = tokens / (GUESSED_CALL.inputTokens + GUESSED_CALL.outputTokens);
  const usd = costOf(settings, GUESSED_CALL);
  return { tokens, usd: usd === null ? undefined : usd * calls };
}

/** From this home's latest run with the same executor model. */
async function usualEpisodeCost(
  { store }: ClientContext,
  { config: { executor } }: RunSpec,
): Promise<Cost | undefined> {
  for (const { id } of (await store.runs.list()).toReversed()) {
    const earlier = (await store.runs.spec(id)).config.executor;
    if (earlier.model !== executor.model) continue;
    const { spent, ledger } = await store.runs.state(id);
    const line = ledger.find(({ role }) => role === "executor");
    if (!line || spent.episodes === 0) continue;
    const tokens = (line.inputTokens + line.outputTokens) / spent.episodes;
    // What was paid then knows the share of cached tokens, but holds only at the same price.
    const isAsPriced = costOf(earlier, GUESSED_CALL) === costOf(executor, GUESSED_CALL);
    return {
      tokens,
      usd: line.usd && isAsPriced ? line.usd / spent.episodes : guess(executor, tokens).usd,
    };
  }
  return undefined;
}

function detectable({ repeats }: RunSpec, tasks: readonly RunTask[]): Estimate["detectable"] {
  const tested = tasks.filter(({ split = "test" }) => split === "test");
  const families = new Set(tested.map(({ family }) => family)).size;
  const size = { tasks: tested.length, families, repeats };
  return { ...size, effect: detectableEffect(size) ?? null };
}
