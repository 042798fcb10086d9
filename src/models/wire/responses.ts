import { z } from "zod";
import { readArguments } from "../reply.js";
import {
  countSchema,
  type Json,
  keepTools,
  namedEvents,
  objectsIn,
  omit,
  type Reading,
  type StreamEvent,
  textOf,
  those,
  type Wire,
} from "./wire.js";

const CLIENT_TOOLS = ["function", "custom", "namespace", "local_shell", "apply_patch"];
const STATEFUL_FIELDS = ["previous_response_id", "conversation", "prompt", "background"];

const answerSchema = z.object({
  output: z.array(z.unknown()),
  status: z.string().nullish(),
  usage: z
    .object({
      input_tokens: countSchema,
      input_tokens_details: z
        .object({ cached_tokens: countSchema, cache_write_tokens: countSchema })
        .nullish(),
      output_tokens: countSchema,
    })
    .nullish(),
});
const namedSchema = z.object({ call_id: z.string(), name: z.string() });
const callSchema = z.union([
  namedSchema
    .extend({ arguments: z.string() })
    .transform((call) => ({ id: call.call_id, name: call.name, ...readArguments(call.arguments) })),
  // A custom tool, such as Codex's apply_patch, takes free text.
  namedSchema
    .extend({ input: z.string() })
    .transform(({ call_id, name, input }) => ({ id: call_id, name, args: { input } })),
]);
const outputSchema = z
  .object({ type: z.string().endsWith("_output"), call_id: z.string(), output: z.unknown() })
  .transform(({ call_id, output }) => ({ callId: call_id, output: textOf(output) }));

function runsInSandbox({ type, execution }: Json): boolean {
  return CLIENT_TOOLS.includes(String(type)) || execution === "client";
}

/** OpenAI's Responses API. */
export const responsesWire: Wire = {
  // With the second, Codex lists its tools in an item of the input.
  headers: ["openai-beta", "x-openai-internal-codex-responses-lite"],

  confine(request): Json {
    const input = Array.isArray(request.input)
      ? objectsIn(request.input).map((item) => keepTools(item, runsInSandbox))
      : request.input;
    return { ...keepTools(omit(request, STATEFUL_FIELDS), runsInSandbox), input, store: false };
  },

  outputsIn: ({ input }) => those(outputSchema, input),

  read(answer): Reading {
    const { output, status, usage } = answerSchema.parse(answer);
    const textIn = (kind: string, field: string): string =>
      objectsIn(output)
        .filter(({ type }) => type === kind)
        .map((item) => textOf(item[field]))
        .join("\n");
    return {
      reply: {
        content: textIn("message", "content"),
        reasoning: textIn("reasoning", "summary").trim() || undefined,
        toolCalls: those(callSchema, output),
        truncated: status === "incomplete",
      },
      usage: {
        inputTokens: usage?.input_tokens ?? 0,
        cacheReadTokens: usage?.input_tokens_details?.cached_tokens ?? 0,
        cacheWriteTokens: usage?.input_tokens_details?.cache_write_tokens ?? 0,
        outputTokens: usage?.output_tokens ?? 0,
      },
    };
  },

  stream(answer): string {
    const events = [
      { type: "response.created", response: { ...answer, status: "in_progress", output: [] } },
      ...objectsIn(answer.output).flatMap((item, output_index) =>
        itemEvents(item).map((event) => ({ ...event, output_index })),
      ),
      {
        type: answer.status === "incomplete" ? "response.incomplete" : "response.completed",
        response: answer,
      },
    ];
    return namedEvents(events.map((event, sequence_number) => ({ ...event, sequence_number })));
  },
};

/** Codex reads only the finished item, but other clients build it from the deltas. */
function itemEvents(item: Json): StreamEvent[] {
  const item_id = item.id;
  const around = (opening: Json, deltas: readonly StreamEvent[]): StreamEvent[] => [
    { type: "response.output_item.added", item: { ...item, ...opening } },
    ...deltas.map((delta) => ({ ...delta, item_id })),
    { type: "response.output_item.done", item },
  ];
  if (item.type === "function_call") {
    return around({ arguments: "" }, [
      { type: "response.function_call_arguments.delta", delta: item.arguments },
      { type: "response.function_call_arguments.done", arguments: item.arguments },
    ]);
  }
  if (item.type !== "message") return around({}, []);
  const parts = objectsIn(item.content).flatMap((part, content_index) => [
    { type: "response.content_part.added", content_index, part: { ...part, text: "" } },
    { type: "response.output_text.delta", content_index, delta: textOf([part]) },
    { type: "response.output_text.done", content_index, text: textOf([part]) },
    { type: "response.content_part.done", content_index, part },
  ]);
  return around({ content: [] }, parts);
}
