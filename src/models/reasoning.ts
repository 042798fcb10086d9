/** What a provider needs back with each of its replies: reasoning, signatures and the like. */

import type { LanguageModelV3Content } from "@ai-sdk/provider";
import { hashValue } from "../domain/hash.js";
import {
  type Message,
  type Opaque,
  opaqueSchema,
  type Reply,
  type ToolSpec,
} from "../domain/messages.js";
import { asObject, type Json, objectsIn } from "./json.js";
import { type Api, isClaude } from "./routes.js";

/** Fields of a Chat Completions message. Each server takes back the ones that it gave. */
const CHAT_FIELDS = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];

/** These bind nothing to what precedes it, and can refuse a tool loop without their thinking. */
const UNBOUND_MODEL = /claude-(3|[a-z]+-4)|deepseek|kimi/i;
/** DeepSeek: "The `reasoning_content` in the thinking mode must be passed back to the API." */
const NEEDS_REASONING = /deepseek|kimi/i;
/** Google's documented stand-in, for a call that Gemini did not make itself. */
const UNSIGNED = { google: { thought_signature: "skip_thought_signature_validator" } };

type Said = Pick<Reply, "content" | "toolCalls">;

type Answered = {
  api: Api;
  answer: Json;
  parts: readonly LanguageModelV3Content[];
  reply: Reply;
  /** From `returnable`, for the request that this answers. */
  prefix: string | undefined;
};

/** Nothing, if the reply's text and calls are all there is to it. */
export function opaqueOf({ api, answer, parts, reply, prefix }: Answered): Opaque | undefined {
  const found = api === "chat" ? chatOpaque(answer) : { parts: parts.flatMap(keepPart) };
  // Through JSON, so that it is the same now as when it is read from the journal.
  const opaque = opaqueSchema.parse(JSON.parse(JSON.stringify(found)));
  const matters = opaque.parts.some((part) => part.type === "reasoning" || part.options);
  if (!matters && !opaque.options) return undefined;
  return prefix ? { ...opaque, boundTo: binding(prefix, opaque, reply) } : opaque;
}

/**
 * A tidy history with only those opaque parts that the provider will accept. Claude binds its
 * thinking to the tools and all earlier content, earlier thinking included. So thinking goes back
 * only after exactly what it followed at first, and a shortening or a hook costs the rest.
 */
export function returnable(
  history: readonly Message[],
  tools: readonly ToolSpec[],
  api: Api,
  name: string,
): { messages: Message[]; prefix?: string } {
  if ((api !== "messages" && !isClaude(name)) || UNBOUND_MODEL.test(name)) {
    return { messages: history.map((each) => (api === "chat" ? withStandIns(each, name) : each)) };
  }
  let prefix = hashValue(tools.map((tool) => [tool.name, tool.description, tool.parameters]));
  const messages = history.map(({ opaque, ...message }): Message => {
    const holds =
      opaque && message.role === "assistant" && opaque.boundTo === binding(prefix, opaque, message);
    const calls = message.role === "assistant" ? message.toolCalls : [];
    const answered = message.role === "tool" ? message.callId : "";
    const thinking = holds ? opaque : null;
    prefix = hashValue([prefix, message.role, message.content, calls, answered, thinking]);
    return holds ? { ...message, opaque } : message;
  });
  return { messages, prefix };
}

/** Thinking that follows text or a call within one reply is bound to those as well. */
function binding(prefix: string, { parts }: Opaque, { content, toolCalls }: Said): string {
  const isInterleaved = parts.some(
    ({ type }, index) => type === "reasoning" && index > 0 && parts[index - 1]?.type !== type,
  );
  const calls = toolCalls.map(({ id, name, args }) => [id, name, args]);
  return isInterleaved ? hashValue([prefix, content, calls]) : prefix;
}

function keepPart(part: LanguageModelV3Content): Json[] {
  const given = part.providerMetadata ?? {};
  const hasOptions = Object.values(given).some((each) => Object.keys(each).length > 0);
  const options = hasOptions ? given : undefined;
  if (part.type === "text") return [{ type: "text", length: part.text.length, options }];
  if (part.type === "tool-call") return [{ type: "call", options }];
  // The output limit can cut Claude's thinking before its signature, and that block is refused.
  if (part.type !== "reasoning" || given.anthropic?.signature === "") return [];
  return [{ type: "reasoning", text: part.text, options }];
}

/** The SDK adds whatever stands under `openaiCompatible` to a message or a call, as it is. */
function chatOpaque(answer: Json): Json {
  const message = asObject(objectsIn(answer.choices)[0]?.message);
  const given = CHAT_FIELDS.filter((field) => !isEmpty(message[field]));
  const fields = Object.fromEntries(given.map((field) => [field, message[field]]));
  return {
    options: given.length > 0 ? { openaiCompatible: fields } : undefined,
    parts: objectsIn(message.tool_calls).map(({ extra_content }) => ({
      type: "call",
      options: extra_content ? { openaiCompatible: { extra_content } } : undefined,
    })),
  };
}

function isEmpty(value: unknown): boolean {
  return !value || (Array.isArray(value) && value.length === 0);
}

/** For a turn that has nothing to return, as when a hook wrote it, where the model demands some. */
function withStandIns(message: Message, name: string): Message {
  if (message.role !== "assistant" || message.toolCalls.length === 0) return message;
  const { opaque = { parts: [] } } = message;
  if (opaque.options || opaque.parts.some(({ options }) => options)) return message;
  if (NEEDS_REASONING.test(name)) {
    const options = { openaiCompatible: { reasoning_content: " " } };
    return { ...message, opaque: { parts: [], options } };
  }
  if (!/gemini-(?![12]\.)/i.test(name)) return message;
  const options = { openaiCompatible: { extra_content: UNSIGNED } };
  return { ...message, opaque: { parts: [{ type: "call", options }] } };
}
