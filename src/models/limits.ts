import type { ModelSettings } from "../domain/model-settings.js";
import { splitModel } from "./keys.js";
import { apisOf } from "./routes.js";

/** A local server takes the limit out of a context that is often small. */
export const LOCAL_OUTPUT_TOKENS = 4096;
/** The optimizer writes whole files. */
const LOCAL_OPTIMIZER_OUTPUT_TOKENS = 16_384;
/** Reasoning counts against the limit, and OpenAI advises leaving it 25,000. */
const HOSTED_OUTPUT_TOKENS = 32_000;

/** Providers refuse a limit above a model's own. */
const SMALLER_MAXIMUMS: [RegExp, number][] = [
  [/claude-3[-.]5|gemini-(1\.5|2\.0)|gemma|deepseek-chat/i, 8192],
  [/claude-3-(haiku|sonnet|opus)|gpt-3\.?5|gpt-4($|-)|gpt-4o-2024-05|moonshot-v1/i, 4096],
  [/gpt-4o|gpt-[\d.]+-chat/i, 16_384],
];

/** Nobody runs these on a server of their own, so any address is a gateway to their maker. */
const CLOSED_MODEL = /^(\w+[/.])*(claude-|gemini-|gpt-\d|o\d($|-))/i;
const MAKERS_HOST = /^(api\.(deepseek\.com|moonshot\.(ai|cn)|x\.ai|z\.ai)|openrouter\.ai)$/;

type Served = Pick<ModelSettings, "model" | "baseUrl">;

/** False for what may be the user's own server, of which neither limits nor prices are known. */
export function isHosted({ model, baseUrl }: Served): boolean {
  const { provider, name } = splitModel(model);
  if (!["openai-compatible", "anthropic", "openai"].includes(provider)) return true;
  return !baseUrl || CLOSED_MODEL.test(name) || MAKERS_HOST.test(new URL(baseUrl).hostname);
}

/** Nothing leaves it to Bedrock's Converse, which then allows the model's maximum. */
export function defaultOutputLimit(settings: Served): number | undefined {
  if (!isHosted(settings)) return LOCAL_OUTPUT_TOKENS;
  if (apisOf(settings.model)[0] === "converse") return undefined;
  const smaller = SMALLER_MAXIMUMS.find(([pattern]) => pattern.test(settings.model));
  return smaller?.[1] ?? HOSTED_OUTPUT_TOKENS;
}

/** Nothing, where the default of every role serves. */
export function optimizerOutputLimit(settings: Served): number | undefined {
  return isHosted(settings) ? undefined : LOCAL_OPTIMIZER_OUTPUT_TOKENS;
}
