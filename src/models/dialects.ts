import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Provider } from "./keys.js";

/** The address and the key are always given, or the SDK would take them from the environment. */
type SdkSettings = { baseURL: string; apiKey: string; fetch: typeof fetch };

/** All that differs between providers. */
export type Dialect = {
  defaultBaseUrl?: string;
  path: string;
  load(name: string, settings: SdkSettings): Promise<LanguageModelV3>;
  keyHeader(key: string): Record<string, string>;
  /** The share of the input price that a cached token costs, when no price is set for one. */
  cacheReadShare: number;
  minOutputTokens?: number;
  callOptions?: LanguageModelV3CallOptions["providerOptions"];
  toolOptions?: { strict: boolean };
  /** Marks a message as the end of a prefix worth caching. */
  cacheMark?: SharedV3ProviderOptions;
  /** Turns a sloppy reply into one that the SDK reads. */
  repair?(body: unknown): unknown;
};

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

const sloppyCallSchema = z.object({
  // The SDK would replace a missing id with a random one.
  id: z.string().catch(""),
  function: z.object({
    name: z.string().catch(""),
    arguments: z
      .unknown()
      .optional()
      .transform((value) => (typeof value === "string" ? value : JSON.stringify(value ?? {}))),
  }),
});

const sloppyReplySchema = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z
        .looseObject({ tool_calls: z.array(sloppyCallSchema).nullish() })
        .transform((message) => ({
          ...message,
          reasoning_content: message.reasoning_content || message.reasoning,
        })),
    }),
  ),
  usage: z.unknown().optional(),
});

export const DIALECTS: Record<Provider, Dialect> = {
  "openai-compatible": {
    path: "chat/completions",
    load: async (name, settings) => {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ name: "server", ...settings }).chatModel(name);
    },
    keyHeader: bearer,
    cacheReadShare: 1,
    repair: (body) => sloppyReplySchema.safeParse(body).data ?? body,
  },

  anthropic: {
    defaultBaseUrl: "https://api.anthropic.com/v1",
    path: "messages",
    load: async (name, settings) => {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic(settings).messages(name);
    },
    keyHeader: (key) => ({ "x-api-key": key }),
    cacheReadShare: 0.1,
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
  },

  // The Responses API, since Chat Completions refuses tools to newer models while they reason:
  // "Function tools with reasoning_effort are not supported for gpt-5.6-terra in
  // /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
  openai: {
    defaultBaseUrl: "https://api.openai.com/v1",
    path: "responses",
    load: async (name, settings) => {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI(settings).responses(name);
    },
    keyHeader: bearer,
    cacheReadShare: 1,
    // "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16"
    minOutputTokens: 16,
    callOptions: { openai: { store: false } },
    // Strict schemas have no optional arguments.
    toolOptions: { strict: false },
  },
};
