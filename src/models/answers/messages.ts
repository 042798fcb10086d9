import { asObject, type Json, objectsIn, parseJson, withoutNulls } from "../json.js";
import type { Billed } from "../prices.js";
import {
  type AnswerReader,
  type Assembled,
  append,
  countSchema,
  countsSchema,
  describeCause,
} from "./reader.js";

const usageSchema = countsSchema({
  input_tokens: countSchema,
  cache_read_input_tokens: countSchema,
  cache_creation_input_tokens: countSchema,
  cache_creation: countsSchema({ ephemeral_1h_input_tokens: countSchema }),
  output_tokens: countSchema,
});

export const messagesAnswers: AnswerReader = {
  assemble(events): Assembled {
    const answer: Json = {};
    const blocks = new Map<unknown, Json>();
    for (const { type, index, delta, ...event } of events) {
      if (type === "message_start") Object.assign(answer, event.message);
      if (type === "content_block_start") blocks.set(index, { ...asObject(event.content_block) });
      if (type === "content_block_delta") addToBlock(blocks.get(index) ?? {}, asObject(delta));
      if (type === "message_delta") {
        const usage = { ...asObject(answer.usage), ...withoutNulls(asObject(event.usage)) };
        Object.assign(answer, event, delta, { usage });
      }
    }
    const content = [...blocks.values()].map(({ partial_json: input, ...block }) =>
      // The output limit may have cut the input short.
      input ? { ...block, input: asObject(parseJson(String(input))) } : block,
    );
    return {
      answer: { ...answer, content },
      ended: events.some(({ type }) => type === "message_stop"),
    };
  },

  usageIn(answer): Billed {
    const usage = usageSchema.parse(answer.usage);
    const { cache_read_input_tokens: read, cache_creation_input_tokens: written } = usage;
    return {
      inputTokens: usage.input_tokens + read + written,
      cacheReadTokens: read,
      cacheWriteTokens: written,
      hourCacheTokens: usage.cache_creation.ephemeral_1h_input_tokens,
      outputTokens: usage.output_tokens,
    };
  },

  refusalIn({ stop_reason, stop_details }): string | undefined {
    const { category, explanation } = asObject(stop_details);
    return stop_reason === "refusal" ? describeCause("refusal", category, explanation) : undefined;
  },
};

/** Each kind of delta names the field of the block that it extends. */
function addToBlock(block: Json, { type: _, citation, ...pieces }: Json): void {
  if (citation) block.citations = [...objectsIn(block.citations), citation];
  for (const [field, piece] of Object.entries(pieces)) append(block, field, piece);
}
