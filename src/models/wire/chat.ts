import { z } from "zod";
import type { Reply } from "../../domain/messages.js";
import { isObject, objectsIn, omit } from "../json.js";
import { readArguments } from "../reply.js";
import { keepTools, OPENROUTER_FIELDS, servedAt, textOf, those, type Wire } from "./wire.js";

/** OpenAI's search, and Azure's. */
const PROVIDER_FIELDS = ["web_search_options", "data_sources", ...OPENROUTER_FIELDS];

const choiceSchema = z.object({ finish_reason: z.string().nullish(), message: z.looseObject({}) });
const answerSchema = z.object({ choices: z.tuple([choiceSchema], z.unknown()) });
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
  api: "chat",
  ...servedAt("/v1/chat/completions"),
  headers: [],

  confine: (request, { name, seed }) => ({
    seed,
    ...keepTools(omit(request, PROVIDER_FIELDS), ({ type }) => type === "function"),
    model: name,
  }),

  outputsIn: ({ messages }) => those(outputSchema, messages),

  read(answer): Reply {
    const [{ message, finish_reason }] = answerSchema.parse(answer).choices;
    return {
      content: textOf(message.content),
      reasoning: textOf(message.reasoning_content || message.reasoning) || undefined,
      toolCalls: those(callSchema, message.tool_calls),
      truncated: finish_reason === "length",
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
