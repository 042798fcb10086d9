import { z } from "zod";
import { ACCESS_PROMPT } from "../../src/models/checks.js";
import { type JsonServer, serveJson } from "../support.js";

export type Call = { name: string; args: object };

const requestSchema = z.looseObject({ messages: z.array(z.unknown()).optional() });

/** Speaks Anthropic's Messages and OpenAI's Responses. It makes the calls in turn, and keeps each request. */
export async function startModel(
  calls: readonly Call[],
): Promise<JsonServer & { take(): string[] }> {
  const requests: string[] = [];
  const server = await serveJson((text) => {
    const isTrial = text.includes(ACCESS_PROMPT);
    const id = isTrial ? 0 : requests.push(text);
    const call = calls[id - 1];
    const answer = requestSchema.parse(JSON.parse(text)).messages ? message : response;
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
