import { DONE } from "../events.js";
import { asObject, isObject, type Json, objectsIn, omit, withoutNulls } from "../json.js";
import type { Billed } from "../prices.js";
import {
  type AnswerReader,
  type Assembled,
  append,
  countSchema,
  countsSchema,
  describeCause,
} from "./reader.js";

const TEXT_FIELDS = ["content", "reasoning_content", "reasoning", "refusal"];

const usageSchema = countsSchema({
  prompt_tokens: countSchema,
  prompt_tokens_details: countsSchema({
    cached_tokens: countSchema,
    cache_write_tokens: countSchema,
  }),
  completion_tokens: countSchema,
  total_tokens: countSchema,
});

export const chatAnswers: AnswerReader = {
  assemble(events): Assembled {
    const answer: Json = {};
    const choice: Json = { index: 0 };
    const message: Json = { role: "assistant", content: null };
    const calls: Json[] = [];
    const details: Json[] = [];
    for (const { choices, ...chunk } of events) {
      Object.assign(answer, withoutNulls(chunk));
      const { delta: given, ...ending } = objectsIn(choices).find(({ index }) => !index) ?? {};
      Object.assign(choice, withoutNulls(ending));
      const { tool_calls, reasoning_details, ...delta } = withoutNulls(asObject(given));
      for (const field of TEXT_FIELDS) append(message, field, delta[field]);
      // Mistral's reasoning models send parts in place of a string.
      for (const { text } of objectsIn(delta.content)) append(message, "content", text);
      Object.assign(message, omit(delta, [...TEXT_FIELDS, "role"]));
      for (const piece of objectsIn(tool_calls)) addToCalls(calls, piece);
      for (const piece of objectsIn(reasoning_details)) addToDetails(details, piece);
    }
    if (calls.length > 0) message.tool_calls = calls.map((call) => omit(call, ["index"]));
    if (details.length > 0) message.reasoning_details = details;
    return {
      answer: { ...answer, object: "chat.completion", choices: [{ ...choice, message }] },
      ended: Boolean(choice.finish_reason) || events.includes(DONE),
    };
  },

  usageIn(answer): Billed {
    const usage = usageSchema.parse(answer.usage);
    // Gemini and xAI bill reasoning, and count it only in the total.
    const beyondPrompt = usage.prompt_tokens && usage.total_tokens - usage.prompt_tokens;
    return {
      inputTokens: usage.prompt_tokens,
      cacheReadTokens: usage.prompt_tokens_details.cached_tokens,
      cacheWriteTokens: usage.prompt_tokens_details.cache_write_tokens,
      outputTokens: Math.max(usage.completion_tokens, beyondPrompt),
    };
  },

  refusalIn(answer): string | undefined {
    const { finish_reason, native_finish_reason, message } = objectsIn(answer.choices)[0] ?? {};
    const { refusal } = asObject(message);
    // Gemini adds its own reason: "content_filter: PROHIBITED_CONTENT".
    if (/^(content_filter|refusal|sensitive)/.test(String(finish_reason))) {
      return describeCause(...new Set([finish_reason, native_finish_reason]), refusal);
    }
    return refusal ? describeCause("refusal", refusal) : undefined;
  },
};

/** Gemini and Ollama give whole calls with no index or all with the same, told apart by their ids. */
function addToCalls(calls: Json[], { function: given, ...piece }: Json): void {
  let call = calls.findLast(({ index }) => piece.index == null || index === piece.index);
  const { name, arguments: text } = asObject(given);
  const isAnother =
    piece.id && call?.id ? piece.id !== call.id && name : piece.index == null && name;
  if (!call || isAnother) {
    call = { type: "function", function: { name: "", arguments: "" } };
    calls.push(call);
  }
  Object.assign(call, withoutNulls(piece), call.id ? { id: call.id } : {});
  const called = asObject(call.function);
  called.name ||= name ?? "";
  append(called, "arguments", isObject(text) ? JSON.stringify(text) : text);
}

/** OpenRouter sends a block's text in pieces, and then its signature. An encrypted one is whole. */
function addToDetails(details: Json[], piece: Json): void {
  const last = details.at(-1);
  const continues =
    last &&
    last.type === piece.type &&
    last.index === piece.index &&
    piece.type !== "reasoning.encrypted" &&
    !(last.signature && piece.text);
  if (!continues) return void details.push({ ...piece });
  for (const field of ["text", "summary"]) append(last, field, piece[field]);
  for (const [field, value] of Object.entries(piece)) last[field] ||= value;
}
