import type { Reply } from "../domain/messages.js";
import type { ModelRequest } from "./model.js";

const CHARACTERS_PER_TOKEN = 4;

export function estimateInputTokens({ messages, tools }: ModelRequest): number {
  const specs = tools.map(({ name, description, parameters }) => [name, description, parameters]);
  return tokensIn(JSON.stringify([messages, specs]));
}

export function estimateOutputTokens({ content, reasoning = "", toolCalls }: Reply): number {
  const calls = toolCalls.map((call) => call.name + (call.malformed ?? JSON.stringify(call.args)));
  return tokensIn([reasoning, content, ...calls].join(""));
}

export function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
