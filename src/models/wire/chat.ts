import { z } from "zod";
import { isObject } from "../json.js";
import { readArguments } from "../reply.js";
import {
  countSchema,
  keepTools,
  objectsIn,
  omit,
  type Reading,
  textOf,
  those,
  type Wire,
} from "./wire.js";

/** OpenAI's search, and OpenRouter's plug-ins and fallback models. */
const PROVIDER_FIELDS = ["web_search_options", "plugins", "models"];

const choiceSchema = z.object({ finish_reason: z.string().nullish(), message: z.looseObject({}) });
const answerSchema = z.object({
  choices: z.tuple([choiceSchema], z.unknown()),
  usage: z
    .object({
      prompt_tokens: countSchema,
      prompt_tokens_details: z.object({ cached_tokens: countSchema }).nullish(),
      completion_tokens: countSchema,
    })
    .nullish(),
});
const callSchema = z
  .object({
    id: z.string().catch(""),
    function: z.object({ name: z.string(), arguments: z.string() }),
  })
  .transform(({ id, function: call }) => ({
    id,
    name: call.name,
    ...readArguments(call.arguments),
  }));
const outputSchema = z
  .object({ tool_call_id: z.string(), content: z.unknown() })
  .transform(({ tool_call_id, content }) => ({ callId: tool_call_id, output: textOf(content) }));

/** Chat Completions. */
export const chatWire: Wire = {
  headers: [],

  confine: (request, seed) => ({
    seed,
    ...keepTools(omit(request, PROVIDER_FIELDS), ({ type }) => type === "function"),
  }),

  outputsIn: ({ messages }) => those(outputSchema, messages),

  read(answer): Reading {
    const { choices, usage } = answerSchema.parse(answer);
    const [{ message, finish_reason }] = choices;
    return {
      reply: {
        content: textOf(message.content),
        reasoning: textOf(message.reasoning_content || message.reasoning) || undefined,
        toolCalls: those(callSchema, message.tool_calls),
        truncated: finish_reason === "length",
      },
      usage: {
        inputTokens: usage?.prompt_tokens ?? 0,
        cacheReadTokens: usage?.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWriteTokens: 0,
        outputTokens: usage?.completion_tokens ?? 0,
      },
    };
  },

  stream(answer): string {
    const choices = objectsIn(answer.choices).map(({ message, ...choice }) => {
      const { tool_calls, ...delta } = isObject(message) ? message : {};
      const calls = objectsIn(tool_calls).map((call, index) => ({ ...call, index }));
      return { ...choice, delta: calls.length > 0 ? { ...delta, tool_calls: calls } : delta };
    });
    const chunk = { ...answer, object: "chat.completion.chunk", choices };
    return `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
  },
};
