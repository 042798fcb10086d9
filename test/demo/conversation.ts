import { type Call, chatRequestSchema } from "../../examples/demo/chat.js";
import { complete, loadModels } from "../../examples/demo/completion.js";

const MAX_TURNS = 60;
const models = loadModels();

export type Dialogue = {
  model: "simulated-executor" | "simulated-optimizer";
  system: string;
  task: string;
  tools: string[];
  seed: number;
  /** A call's result. Nothing ends the conversation. */
  answer(call: Call): Promise<string | undefined> | string | undefined;
  note?: string;
};

/** A bare agent loop. It returns every call that the model made. */
export async function converse(dialogue: Dialogue): Promise<Call[]> {
  const model = models.get(dialogue.model);
  if (!model) throw new Error(`There is no model ${dialogue.model}.`);
  const tools = dialogue.tools.map((name) => ({ type: "function", function: { name } }));
  const messages: unknown[] = [
    { role: "system", content: dialogue.system },
    { role: "user", content: dialogue.task },
  ];
  const calls: Call[] = [];
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const request = { model: dialogue.model, messages, tools, seed: dialogue.seed * 100 + turn };
    const { message } = complete(model, chatRequestSchema.parse(request)).choices[0];
    if (!message.tool_calls) return calls;
    messages.push(message);
    for (const { id, function: wired } of message.tool_calls) {
      const call = { name: wired.name, args: JSON.parse(wired.arguments) };
      calls.push(call);
      const content = await dialogue.answer(call);
      if (content === undefined) return calls;
      messages.push({ role: "tool", tool_call_id: id, content });
    }
    if (dialogue.note) messages.push({ role: "user", content: dialogue.note });
  }
  throw new Error(`The model was still going after ${MAX_TURNS} turns.`);
}
