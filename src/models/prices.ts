import { createRequire } from "node:module";
import type * as Table from "@pydantic/genai-prices";
import { NO_USAGE, type Usage } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { type Provider, splitModel } from "./keys.js";
import { isHosted } from "./limits.js";

/** Anthropic's surcharges for its five-minute and one-hour caches, and its least discount. */
const CACHE_WRITE_SHARE = 1.25;
const HOUR_CACHE_WRITE_SHARE = 2;
const CLAUDE_CACHE_READ_SHARE = 0.1;

const TABLE_NAMES: Partial<Record<Provider, string>> = { bedrock: "aws", vertex: "google" };

/** `hourCacheTokens` are those of `cacheWriteTokens` that are kept for an hour. */
export type Billed = Usage & { hourCacheTokens?: number };

export function hasPrice(settings: ModelSettings): boolean {
  return costOf(settings, NO_USAGE) !== null;
}

/** In US dollars. Null for a model that has no `price` and is not in the table. */
export function costOf(settings: ModelSettings, billed: Billed): number | null {
  const { price, model } = settings;
  if (!price) return listedCost(settings, billed);
  const { cacheReadTokens, cacheWriteTokens, hourCacheTokens = 0 } = billed;
  const uncached = Math.max(0, billed.inputTokens - cacheReadTokens - cacheWriteTokens);
  const usualShare = /^anthropic\/|claude/.test(model) ? CLAUDE_CACHE_READ_SHARE : 1;
  const cacheRead = price.cacheRead ?? price.input * (listedReadShare(settings) ?? usualShare);
  const millionths =
    uncached * price.input +
    cacheReadTokens * cacheRead +
    (cacheWriteTokens - hourCacheTokens) * (price.cacheWrite ?? price.input * CACHE_WRITE_SHARE) +
    hourCacheTokens * price.input * HOUR_CACHE_WRITE_SHARE +
    billed.outputTokens * price.output;
  return millionths / 1e6;
}

function listedReadShare(settings: ModelSettings): number | undefined {
  const fresh = listedCost(settings, { ...NO_USAGE, inputTokens: 1 });
  const cached = listedCost(settings, { ...NO_USAGE, inputTokens: 1, cacheReadTokens: 1 });
  return fresh && cached !== null ? cached / fresh : undefined;
}

function listedCost(settings: ModelSettings, billed: Billed): number | null {
  const { provider, name } = splitModel(settings.model);
  const isMakers = provider !== "openai-compatible" && isHosted(settings);
  const seller = isMakers
    ? { providerId: TABLE_NAMES[provider] ?? provider }
    : { providerApiUrl: settings.baseUrl };
  // The table is large, and most commands never need it.
  const { calcPrice, findProvider }: typeof Table = createRequire(import.meta.url)(
    "@pydantic/genai-prices",
  );
  const providerId = findProvider(seller)?.id;
  if (!providerId) return null;

  const { cacheReadTokens, cacheWriteTokens, hourCacheTokens = 0 } = billed;
  // The table throws on parts that exceed their whole, and a server may report such.
  const usage = {
    input_tokens: Math.max(billed.inputTokens, cacheReadTokens + cacheWriteTokens),
    cache_read_tokens: cacheReadTokens,
    cache_write_tokens: cacheWriteTokens,
    cache_write_1h_tokens: Math.min(hourCacheTokens, cacheWriteTokens),
    output_tokens: billed.outputTokens,
  };
  return calcPrice(usage, name, { providerId })?.total_price ?? null;
}
