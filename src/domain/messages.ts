import { z } from "zod";

export const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  args: z.record(z.string(), z.unknown()),
  /** What the model sent as arguments, when that was no JSON object. `args` is then empty. */
  malformed: z.string().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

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
export type Message = z.infer<typeof messageSchema>;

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
});
export type Reply = z.infer<typeof replySchema>;
