import { z } from "zod";
import { ACCESS_PROMPT } from "../../src/models/checks.js";
import { type JsonServer, serveJson } from "../support.js";

export type Call = { name: string; args: object };

const requestSchema = z.looseObject({
  messages: z.unknown().optional(),
  contents: z.unknown().optional(),
});

/** Speaks Anthropic's Messages, OpenAI's Responses and Gemini's API. It makes the calls in turn, and keeps each request. */
export async function startModel(
  calls: readonly Call[],
): Promise<JsonServer & { take(): string[] }> {
  const requests: string[] = [];
  const server = await serveJson((text) => {
    const isTrial = text.includes(ACCESS_PROMPT);
    const id = isTrial ? 0 : requests.push(text);
    const call = calls[id - 1];
    const { messages, contents } = requestSchema.parse(JSON.parse(text));
    if (contents) return JSON.stringify(candidates(id, call));
    const answer = messages ? message : response;
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    return JSON.stringify({ id: `answer_${id}`, model: "scripted", usage, ...answer(id, call) });
  });
  return { ...server, take: () => requests.splice(0) };
}

function message(id: number, call: Call | undefined): object {
  const block = call
    ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: call.args }
    : { type: "text", text: "Done." };
  return {
    type: "message",
    role: "assistant",
    content: [block],
    stop_reason: call ? "tool_use" : "end_turn",
  };
}

function candidates(id: number, call: Call | undefined): object {
  const part = call ? { functionCall: { id: `call_${id}`, ...call } } : { text: "Done." };
  return { candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] };
}

function response(id: number, call: Call | undefined): object {
  const item = call
    ? {
        type: "function_call",
        call_id: `call_${id}`,
        name: call.name,
        arguments: JSON.stringify(call.args),
      }
    : {
        type: "message",
        role: "assistant",
        content: [{ type: "output_text", text: "Done.", annotations: [] }],
      };
  return {
    created_at: 0,
    status: "completed",
    output: [{ id: `item_${id}`, status: "completed", ...item }],
  };
}
