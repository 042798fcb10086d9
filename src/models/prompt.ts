import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
} from "@ai-sdk/provider";
import type { Message, ToolSpec } from "../domain/messages.js";
import type { Dialect } from "./dialects.js";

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

function toSdkMessage(message: Message): LanguageModelV3Message {
  const text = { type: "text" as const, text: message.content };
  switch (message.role) {
    case "system":
      return { role: "system", content: message.content };
    case "user":
      return { role: "user", content: [text] };
    case "assistant": {
      // A malformed call goes back with its empty `args`: servers parse the arguments in a history.
      const calls = message.toolCalls.map(({ id, name, args }) => ({
        type: "tool-call" as const,
        toolCallId: id,
        toolName: name,
        input: args,
      }));
      return { role: "assistant", content: message.content ? [text, ...calls] : calls };
    }
    case "tool": {
      const { callId: toolCallId, name: toolName, content: value } = message;
      return {
        role: "tool",
        content: [{ type: "tool-result", toolCallId, toolName, output: { type: "text", value } }],
      };
    }
  }
}
