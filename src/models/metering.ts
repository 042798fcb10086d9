import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Reply, Usage } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { ModelRequest } from "./model.js";

const CHARACTERS_PER_TOKEN = 4;
/** Anthropic's surcharge for its five-minute cache. */
const CACHE_WRITE_SHARE = 1.25;

/** A count that is missing or zero is estimated, so that a token budget still runs out. */
export function readUsage(
  { inputTokens, outputTokens }: LanguageModelV3Usage,
  request: ModelRequest,
  reply: Reply,
): Usage {
  return {
    inputTokens: inputTokens.total || estimateInputTokens(request),
    cacheReadTokens: inputTokens.cacheRead ?? 0,
    cacheWriteTokens: inputTokens.cacheWrite ?? 0,
    outputTokens: outputTokens.total || estimateOutputTokens(reply),
  };
}

export function estimateInputTokens({ messages, tools }: ModelRequest): number {
  const specs = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  return tokensIn(JSON.stringify([messages, specs]));
}

export function estimateOutputTokens({ content, reasoning = "", toolCalls }: Reply): number {
  const calls = toolCalls.map((call) => call.name + (call.malformed ?? JSON.stringify(call.args)));
  return tokensIn([reasoning, content, ...calls].join(""));
}

export function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

export function costOf(
  usage: Usage,
  price: ModelSettings["price"],
  cacheReadShare: number,
): number | null {
  if (!price) return null;
  const uncached = Math.max(0, usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens);
  const millionths =
    uncached * price.input +
    usage.cacheReadTokens * (price.cacheRead ?? price.input * cacheReadShare) +
    usage.cacheWriteTokens * (price.cacheWrite ?? price.input * CACHE_WRITE_SHARE) +
    usage.outputTokens * price.output;
  return millionths / 1e6;
}
