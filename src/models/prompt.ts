import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
} from "@ai-sdk/provider";
import type { Message, Opaque, ToolSpec } from "../domain/messages.js";
import type { Dialect } from "./dialects.js";

type Assistant = Extract<Message, { role: "assistant" }>;
type AssistantPart = Extract<LanguageModelV3Message, { role: "assistant" }>["content"][number];
type OpaquePart = Opaque["parts"][number];

/** Takes a tidy history. */
export function toSdkPrompt(messages: readonly Message[], dialect: Dialect): LanguageModelV3Prompt {
  const prompt = messages.map(toSdkMessage);
  if (!dialect.cacheMark) return prompt;
  // Tools come before the system prompt in the cache, so its mark covers them. The previous
  // request's end is marked as well, because Anthropic looks only 20 blocks back for a hit.
  const system = prompt[0]?.role === "system" ? prompt[0] : undefined;
  const previousEnd = prompt[prompt.findLastIndex(({ role }) => role === "assistant") - 1];
  for (const message of [system, previousEnd, prompt.at(-1)]) {
    if (message) message.providerOptions = dialect.cacheMark;
  }
  return prompt;
}

export function toSdkTools(
  tools: readonly ToolSpec[],
  dialect: Dialect,
): LanguageModelV3FunctionTool[] {
  return tools.map(({ name, description, parameters }) => ({
    type: "function",
    name,
    description,
    inputSchema: parameters,
    ...dialect.toolOptions,
  }));
}

/** The reply's parts in the order that the model gave them, with the text and calls as they are now. */
function assistantParts({ content, toolCalls, opaque }: Assistant): AssistantPart[] {
  const given = opaque?.parts ?? [];
  const texts = given.filter((part) => part.type === "text");
  const keptLength = texts.reduce((sum, { length }) => sum + length, 0) === content.length;
  const order: OpaquePart[] = [...given];
  if (texts.length === 0) {
    const firstCall = order.findIndex(({ type }) => type === "call");
    order.splice(firstCall < 0 ? order.length : firstCall, 0, { type: "text", length: 0 });
  }
  const calls = [...toolCalls];
  let unsaid = content;
  const partFor = (part: OpaquePart): AssistantPart[] => {
    const { options: providerOptions } = part;
    if (part.type === "reasoning") return [{ type: "reasoning", text: part.text, providerOptions }];
    if (part.type === "text") {
      const text = keptLength ? unsaid.slice(0, part.length) : unsaid;
      unsaid = unsaid.slice(text.length);
      return text.trim() ? [{ type: "text", text, providerOptions }] : [];
    }
    // A malformed call goes back with its empty `args`: servers parse the arguments in a history.
    return calls.splice(0, 1).map(({ id, name, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: args,
      providerOptions,
    }));
  };
  // A hook may have added calls.
  return [...order, ...toolCalls.map((): OpaquePart => ({ type: "call" }))].flatMap(partFor);
}

function toSdkMessage(message: Message): LanguageModelV3Message {
  const text = { type: "text" as const, text: message.content };
  switch (message.role) {
    case "system":
      return { role: "system", content: message.content };
    case "user":
      return { role: "user", content: [text] };
    case "assistant":
      return {
        role: "assistant",
        content: assistantParts(message),
        providerOptions: message.opaque?.options,
      };
    case "tool": {
      const { callId: toolCallId, name: toolName, content: value } = message;
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value } }],
      };
    }
  }
}
