import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { z } from "zod";
import { type Json, objectsIn, omit } from "./json.js";
import type { Provider } from "./keys.js";
import type { Api } from "./routes.js";

/** The address and the key are always given, or the SDK would take them from the environment. */
type SdkSettings = { baseURL: string; apiKey: string; fetch: typeof fetch };

/** How Pawl's own loop speaks one API through the AI SDK. */
export type Dialect = {
  load(name: string, settings: SdkSettings, provider: Provider): Promise<LanguageModelV3>;
  minOutputTokens?: number;
  callOptions?: LanguageModelV3CallOptions["providerOptions"];
  toolOptions?: { strict: boolean };
  /** Marks a message as the end of a prefix worth caching. */
  cacheMark?: SharedV3ProviderOptions;
  /** Turns an answer into one that the SDK reads as it should. */
  repair?(answer: Json): unknown;
};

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
});

export const DIALECTS: Record<Api, Dialect> = {
  chat: {
    load: async (name, settings) => {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      return createOpenAICompatible({ name: "server", ...settings }).chatModel(name);
    },
    repair: (answer) => sloppyReplySchema.safeParse(answer).data ?? answer,
  },

  messages: {
    load: async (name, settings) => {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return createAnthropic(settings).messages(name);
    },
    cacheMark: { anthropic: { cacheControl: { type: "ephemeral" } } },
  },

  responses: {
    load: async (name, settings) => {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return createOpenAI(settings).responses(name);
    },
    // "Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16"
    minOutputTokens: 16,
    callOptions: { openai: { store: false } },
    // Strict schemas have no optional arguments.
    toolOptions: { strict: false },
  },

  gemini: {
    load: async (name, settings, provider) => {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return createGoogleGenerativeAI({
        ...settings,
        // Under this name the SDK leaves out what Vertex refuses, such as the ids of calls.
        name: provider === "vertex" ? "google.vertex.chat" : undefined,
        generateId: () => "",
      }).chat(name);
    },
    // Given the token, the SDK would go on with requests that no budget sees.
    repair: (answer) => ({
      ...answer,
      candidates: objectsIn(answer.candidates).map((each) => omit(each, ["continuationToken"])),
    }),
  },

  converse: {
    load: async (name, settings) => {
      const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
      return createAmazonBedrock(settings)(name);
    },
  },
};
