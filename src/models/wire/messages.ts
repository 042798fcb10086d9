import { z } from "zod";
import type { Reply } from "../../domain/messages.js";
import { type Json, objectsIn, omit } from "../json.js";
import {
  keepTools,
  namedEvents,
  OPENROUTER_FIELDS,
  servedAt,
  textOf,
  those,
  type Wire,
} from "./wire.js";

const PROVIDER_FIELDS = ["mcp_servers", "container", "fallbacks", ...OPENROUTER_FIELDS];
/** Anthropic's own tools are named with a date. These are the ones that the caller runs. */
const CLIENT_TOOL = /^(custom$|(bash|text_editor|computer|memory)_\d)/;

const answerSchema = z.object({
  content: z.array(z.unknown()),
  stop_reason: z.string().nullish(),
});
const thoughtSchema = z.object({ thinking: z.string() }).transform(({ thinking }) => thinking);
const callSchema = z
  .object({
    type: z.literal("tool_use"),
    id: z.string(),
    name: z.string(),
    input: z.record(z.string(), z.unknown()),
  })
  .transform(({ id, name, input }) => ({ id, name, args: input }));
const outputSchema = z
  .object({ tool_use_id: z.string(), content: z.unknown().optional() })
  .transform(({ tool_use_id, content }) => ({ callId: tool_use_id, output: textOf(content) }));

/** Anthropic's Messages API. */
export const messagesWire: Wire = {
  api: "messages",
  ...servedAt("/v1/messages"),
  headers: ["anthropic-version", "anthropic-beta"],

  confine: (request, { name }) => ({
    ...keepTools(omit(request, PROVIDER_FIELDS), ({ type }) =>
      CLIENT_TOOL.test(String(type ?? "custom")),
    ),
    model: name,
  }),

  outputsIn: ({ messages }) =>
    objectsIn(messages).flatMap(({ content }) => those(outputSchema, content)),

  read(answer): Reply {
    const { content, stop_reason } = answerSchema.parse(answer);
    return {
      content: textOf(content),
      reasoning: those(thoughtSchema, content).join("\n") || undefined,
      toolCalls: those(callSchema, content),
      truncated: stop_reason === "max_tokens" || stop_reason === "model_context_window_exceeded",
    };
  },

  stream(answer): string {
    const { content, stop_reason, stop_sequence = null, stop_details, usage } = answer;
    const blocks = objectsIn(content).flatMap((block, index) => {
      const { opening, deltas } = splitBlock(block);
      return [
        { type: "content_block_start", index, content_block: opening },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return namedEvents([
      { type: "message_start", message: { ...answer, content: [], stop_reason: null } },
      ...blocks,
      { type: "message_delta", delta: { stop_reason, stop_sequence, stop_details }, usage },
      { type: "message_stop" },
    ]);
  },
};

function splitBlock(block: Json): { opening: Json; deltas: Json[] } {
  switch (block.type) {
    case "text":
      return {
        opening: { ...block, text: "" },
        deltas: [{ type: "text_delta", text: block.text }],
      };
    case "thinking":
      return {
        opening: { ...block, thinking: "", signature: "" },
        deltas: [
          { type: "thinking_delta", thinking: block.thinking },
          { type: "signature_delta", signature: block.signature ?? "" },
        ],
      };
    case "tool_use":
      return {
        opening: { ...block, input: {} },
        deltas: [{ type: "input_json_delta", partial_json: JSON.stringify(block.input) }],
      };
    default:
      return { opening: block, deltas: [] };
  }
}
