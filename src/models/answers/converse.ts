import { asObject, type Json, parseJson } from "../json.js";
import type { Billed } from "../prices.js";
import { type AnswerReader, type Assembled, append, countSchema, countsSchema } from "./reader.js";

const REFUSALS = ["content_filtered", "guardrail_intervened", "refusal"];

const usageSchema = countsSchema({
  inputTokens: countSchema,
  cacheReadInputTokens: countSchema,
  cacheWriteInputTokens: countSchema,
  outputTokens: countSchema,
});

/** The pieces of one block, by its kind. Only one of the three is used. */
type Block = { said: Json; call: Json; thought: Json };

/** Bedrock's API for the models of every maker. */
export const converseAnswers: AnswerReader = {
  assemble(events): Assembled {
    const answer: Json = {};
    const blocks = new Map<unknown, Block>();
    for (const { contentBlockStart, contentBlockDelta, messageStop, metadata } of events) {
      Object.assign(answer, messageStop, metadata);
      const { contentBlockIndex, start, delta } = asObject(contentBlockStart ?? contentBlockDelta);
      if (contentBlockIndex === undefined) continue;
      const block = blocks.get(contentBlockIndex) ?? { said: {}, call: {}, thought: {} };
      blocks.set(contentBlockIndex, block);
      const { text, toolUse, reasoningContent } = asObject(delta);
      Object.assign(block.call, asObject(start).toolUse);
      append(block.call, "input", asObject(toolUse).input);
      append(block.said, "text", text);
      for (const [field, piece] of Object.entries(asObject(reasoningContent))) {
        append(block.thought, field, piece);
      }
    }
    const message = { role: "assistant", content: [...blocks.values()].map(toContent) };
    // The usage comes last, after the reason for stopping.
    const ended = Boolean(answer.stopReason && answer.usage);
    return { answer: { ...answer, output: { message } }, ended };
  },

  usageIn(answer): Billed {
    const usage = usageSchema.parse(answer.usage);
    const { cacheReadInputTokens: read, cacheWriteInputTokens: written } = usage;
    return {
      inputTokens: usage.inputTokens + read + written,
      cacheReadTokens: read,
      cacheWriteTokens: written,
      outputTokens: usage.outputTokens,
    };
  },

  refusalIn: ({ stopReason }) => REFUSALS.find((reason) => reason === stopReason),
};

function toContent({ said, call, thought }: Block): Json {
  if (call.name) return { toolUse: { ...call, input: asObject(parseJson(String(call.input))) } };
  if (thought.redactedContent) return { reasoningContent: thought };
  if (Object.keys(thought).length === 0) return said;
  return { reasoningContent: { reasoningText: { text: "", ...thought } } };
}
