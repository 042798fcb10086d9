import { analyse } from "./analyst.js";
import { loadCatalog } from "./catalog.js";
import { Chance } from "./chance.js";
import { type ChatRequest, type Conversation, type Reply, readConversation, say } from "./chat.js";
import { simulatedExecutor } from "./executor/executor.js";
import { simulatedOptimizer } from "./optimizer/optimizer.js";
import { loadRepertoire } from "./optimizer/repertoire.js";

const CHARACTERS_PER_TOKEN = 4;

export type SimulatedModel = (conversation: Conversation, chance: Chance) => Reply;

type WireCall = { id: string; type: "function"; function: { name: string; arguments: string } };

export type Completion = {
  id: string;
  object: "chat.completion";
  created: number;
  model: string;
  choices: [
    {
      index: 0;
      message: { role: "assistant"; content: string; tool_calls?: WireCall[] };
      finish_reason: "tool_calls" | "stop";
    },
  ];
  usage: { prompt_tokens: number; completion_tokens: number; total_tokens: number };
};

export function loadModels(): Map<string, SimulatedModel> {
  return new Map([
    ["simulated-executor", orAnalyst(simulatedExecutor(loadCatalog()))],
    ["simulated-optimizer", orAnalyst(simulatedOptimizer(loadRepertoire()))],
  ]);
}

function orAnalyst(model: SimulatedModel): SimulatedModel {
  return (conversation, chance) =>
    conversation.tools.length > 0
      ? model(conversation, chance)
      : say(
          analyse(conversation.opening) ??
            "I am a simulated model, and can only act through tools.",
        );
}

/** A model's answer in OpenAI's format. Tool output never seeds a draw, as it holds timings. */
export function complete(model: SimulatedModel, request: ChatRequest): Completion {
  const conversation = readConversation(request);
  const seed = request.seed ?? 0;
  const turn = conversation.turns.length + 1;
  const chance = new Chance(`${seed} ${turn} ${conversation.opening}`);
  const { content, calls } = model(conversation, chance);

  const toolCalls = calls.map(
    ({ name, args }, index): WireCall => ({
      id: `call_${turn}_${index}`,
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }),
  );
  const message = {
    role: "assistant" as const,
    content,
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };
  const input = tokensIn([request.messages, request.tools]);
  const output = tokensIn(message);
  return {
    id: `simulated-${seed}-${turn}`,
    object: "chat.completion",
    created: 0,
    model: request.model,
    choices: [{ index: 0, message, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}
