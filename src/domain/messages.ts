import { z } from "zod";

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** What the model sent as arguments, when that was no JSON object. `args` is then empty. */
  malformed: z.string().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** Fields for the provider, grouped as the AI SDK takes them. */
const optionsSchema = z.record(z.string(), z.record(z.string(), z.json())).optional();

/** What a provider needs back with one of its replies. Only `src/models` looks inside. */
export const opaqueSchema = z.object({
  /** In the reply's order. Its text and calls stand in the reply itself. */
  parts: z.array(
    z.discriminatedUnion("type", [
      z.object({ type: z.literal("reasoning"), text: z.string(), options: optionsSchema }),
      z.object({ type: z.literal("text"), length: z.number(), options: optionsSchema }),
      z.object({ type: z.literal("call"), options: optionsSchema }),
    ]),
  ),
  options: optionsSchema,
  /** A hash of what must precede it, for a model that checks. */
  boundTo: z.string().optional(),
});
export type Opaque = z.infer<typeof opaqueSchema>;

export const messageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("system"), content: z.string() }),
  z.object({ role: z.literal("user"), content: z.string() }),
  z.object({
    role: z.literal("assistant"),
    content: z.string(),
    toolCalls: z.array(toolCallSchema).default([]),
  }),
  z.object({
    role: z.literal("tool"),
    callId: z.string(),
    name: z.string(),
    content: z.string(),
  }),
]);
/** An assistant's message gets `opaque` on its way to the model, after any hook. */
export type Message = z.infer<typeof messageSchema> & { opaque?: Opaque };

export type ToolSpec = {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  parameters: Record<string, unknown>;
};

export const usageSchema = z.object({
  /** Every prompt token, cached or not. */
  inputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  /** Includes reasoning. */
  outputTokens: z.number(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = {
  inputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
};

export const replySchema = z.object({
  content: z.string(),
  reasoning: z.string().optional(),
  toolCalls: z.array(toolCallSchema),
  /** The reply stopped at the limit on output tokens. */
  truncated: z.boolean(),
  /** Why the model or a filter declined to answer. The reply is then empty. */
  refusal: z.string().optional(),
  opaque: opaqueSchema.optional(),
});
export type Reply = z.infer<typeof replySchema>;
