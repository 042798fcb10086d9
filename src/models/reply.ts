import type { LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import type { Reply, ToolCall } from "../domain/messages.js";
import { callIdFrom } from "./history.js";
import { isObject, parseJson } from "./json.js";
import type { ModelRequest } from "./model.js";

const THINK = "<think>";
const END_THINK = "</think>";

export function readReply({ content: parts, finishReason }: LanguageModelV3GenerateResult): Reply {
  const { unified, raw = "" } = finishReason;
  const truncated = unified === "length" || raw === "model_context_window_exceeded";
  const toolCalls: ToolCall[] = [];
  const thoughts: string[] = [];
  let text = "";
  for (const part of parts) {
    if (part.type === "text") text += part.text;
    if (part.type === "reasoning") thoughts.push(part.text);
    if (part.type !== "tool-call") continue;
    // Servers close the JSON of a call that was cut off, which makes half a command look whole.
    const cutOff = truncated && part === parts.at(-1);
    const args = cutOff ? { args: {}, malformed: part.input } : readArguments(part.input);
    toolCalls.push({ id: part.toolCallId, name: part.toolName, ...args });
  }
  // Gemini and Bedrock withhold a call that they cannot parse. The model is told, and tries again.
  if (toolCalls.length === 0 && /^malformed_(function_call|tool_use)$/i.test(raw)) {
    toolCalls.push({ id: "", name: "malformed_call", args: {}, malformed: "" });
  }
  const { thought, content } = splitThought(text);
  const reasoning = [...thoughts, thought].join("\n").trim();
  return { content, ...(reasoning && { reasoning }), toolCalls, truncated };
}

export function readArguments(text: string): Pick<ToolCall, "args" | "malformed"> {
  const args = text.trim() ? parseJson(text) : {};
  return isObject(args) ? { args } : { args: {}, malformed: text };
}

/** Missing and repeated ids are derived from the request, so that a repeat gets the same ones. */
export function withCallIds(reply: Reply, { seed, messages }: ModelRequest): Reply {
  const seen = new Set([""]);
  const toolCalls = reply.toolCalls.map((call, index) => {
    const id = seen.has(call.id) ? callIdFrom(seed, messages.length, index) : call.id;
    seen.add(id);
    return { ...call, id };
  });
  return { ...reply, toolCalls };
}

/** Only a thought that opens the reply counts. Later tags may be part of a file or a command. */
function splitThought(text: string): { thought: string; content: string } {
  const opened = text.trimStart().startsWith(THINK);
  const end = text.indexOf(END_THINK);
  if (end < 0 && !opened) return { thought: "", content: text };

  const before = end < 0 ? text : text.slice(0, end);
  // Some chat templates put the opening tag in the prompt.
  const openedInPrompt = (end === 0 || before.endsWith("\n")) && !before.includes(THINK);
  if (!opened && !openedInPrompt) return { thought: "", content: text };
  return {
    thought: before.replace(THINK, "").trim(),
    content: text.slice(before.length + END_THINK.length).trimStart(),
  };
}
