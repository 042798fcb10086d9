import { z } from "zod";

const textSchema = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((content) =>
    Array.isArray(content) ? content.map(({ text }) => text ?? "").join("") : (content ?? ""),
  );

const messageSchema = z.object({
  role: z.string(),
  content: textSchema,
  tool_call_id: z.string().optional(),
  tool_calls: z
    .array(
      z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }),
    )
    .nullish(),
});

const toolSchema = z.object({
  name: z.string(),
  description: z.string().default(""),
  parameters: z.object({ required: z.array(z.string()).optional() }).optional(),
});

export const chatRequestSchema = z.object({
  model: z.string(),
  messages: z.array(messageSchema),
  tools: z.array(z.object({ function: toolSchema })).nullish(),
  seed: z.number().nullish(),
});
export type ChatRequest = z.output<typeof chatRequestSchema>;

export type Call = { name: string; args: Record<string, unknown> };
export type Reply = { content: string; calls: Call[] };
export type Step = Call & { output: string };

/** One reply of the model, with the results of its calls and what the user said next. */
export type Turn = { content: string; steps: Step[]; notes: string[] };

/** All that a simulated model knows. It has no other memory. */
export type Conversation = {
  system: string;
  /** What the user said before the model's first reply. */
  opening: string;
  turns: Turn[];
  tools: z.output<typeof toolSchema>[];
};

export function readConversation({ messages, tools }: ChatRequest): Conversation {
  const system: string[] = [];
  const opening: string[] = [];
  const turns: Turn[] = [];
  const unanswered = new Map<string | undefined, Step>();
  for (const { role, content, tool_calls, tool_call_id } of messages) {
    if (role === "assistant") {
      const steps = (tool_calls ?? []).map(({ id, function: call }) => {
        const step = { name: call.name, args: parseArguments(call.arguments), output: "" };
        unanswered.set(id, step);
        return step;
      });
      turns.push({ content, steps, notes: [] });
    } else if (role === "tool") {
      const step = unanswered.get(tool_call_id);
      if (step) step.output = content;
    } else if (role === "user") {
      (turns.at(-1)?.notes ?? opening).push(content);
    } else {
      system.push(content);
    }
  }
  return {
    system: system.join("\n\n"),
    opening: opening.join("\n\n"),
    turns,
    tools: (tools ?? []).map((tool) => tool.function),
  };
}

export function stepsOf(turns: readonly Turn[]): Step[] {
  return turns.flatMap(({ steps }) => steps);
}

export function offers({ tools }: Conversation, name: string): boolean {
  return tools.some((tool) => tool.name === name);
}

export function say(content: string, ...calls: Call[]): Reply {
  return { content, calls };
}

function parseArguments(json: string): Call["args"] {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json));
  } catch {
    return {};
  }
}
