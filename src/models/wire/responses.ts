import { z } from "zod";
import type { Reply } from "../../domain/messages.js";
import { type Json, objectsIn, omit } from "../json.js";
import { readArguments } from "../reply.js";
import {
  keepTools,
  namedEvents,
  OPENROUTER_FIELDS,
  type StreamEvent,
  servedAt,
  textOf,
  those,
  type Wire,
} from "./wire.js";

const CLIENT_TOOLS = ["function", "custom", "namespace", "local_shell", "apply_patch"];
const STATEFUL_FIELDS = ["previous_response_id", "conversation", "prompt", "background"];

const answerSchema = z.object({
  output: z.array(z.unknown()),
  status: z.string().nullish(),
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
  api: "responses",
  ...servedAt("/v1/responses"),
  // With the second, Codex lists its tools in an item of the input.
  headers: ["openai-beta", "x-openai-internal-codex-responses-lite"],

  confine(request, { name }): Json {
    const input = Array.isArray(request.input)
      ? objectsIn(request.input).map((item) => keepTools(item, runsInSandbox))
      : request.input;
    const kept = omit(request, [...STATEFUL_FIELDS, ...OPENROUTER_FIELDS]);
    return { ...keepTools(kept, runsInSandbox), model: name, input, store: false };
  },

  outputsIn: ({ input }) => those(outputSchema, input),

  read(answer): Reply {
    const { output, status } = answerSchema.parse(answer);
    const textIn = (kind: string, field: string): string =>
      objectsIn(output)
        .filter(({ type }) => type === kind)
        .map((item) => textOf(item[field]))
        .join("\n");
    return {
      content: textIn("message", "content"),
      reasoning: textIn("reasoning", "summary").trim() || undefined,
      toolCalls: those(callSchema, output),
      truncated: status === "incomplete",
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
