import { asObject, objectsIn } from "../json.js";
import type { Billed } from "../prices.js";
import {
  type AnswerReader,
  type Assembled,
  countSchema,
  countsSchema,
  describeCause,
} from "./reader.js";

const ENDINGS = ["response.completed", "response.incomplete", "response.done"];

const usageSchema = countsSchema({
  input_tokens: countSchema,
  input_tokens_details: countsSchema({
    cached_tokens: countSchema,
    cache_write_tokens: countSchema,
  }),
  output_tokens: countSchema,
});

export const responsesAnswers: AnswerReader = {
  assemble(events): Assembled {
    const ending = events.find(({ type }) => ENDINGS.includes(String(type)));
    const answer = asObject(ending?.response);
    // Some gateways do not repeat the items in the last event.
    const items = events
      .filter(({ type }) => type === "response.output_item.done")
      .map(({ item }) => item);
    const output = objectsIn(answer.output).length > 0 ? answer.output : items;
    return { answer: { ...answer, output }, ended: ending !== undefined };
  },

  usageIn(answer): Billed {
    const usage = usageSchema.parse(answer.usage);
    return {
      inputTokens: usage.input_tokens,
      cacheReadTokens: usage.input_tokens_details.cached_tokens,
      cacheWriteTokens: usage.input_tokens_details.cache_write_tokens,
      outputTokens: usage.output_tokens,
    };
  },

  refusalIn({ incomplete_details, output }): string | undefined {
    if (asObject(incomplete_details).reason === "content_filter") return "content_filter";
    const parts = objectsIn(output).flatMap(({ content }) => objectsIn(content));
    const refused = parts.find(({ type }) => type === "refusal");
    return refused && describeCause("refusal", refused.refusal);
  },
};
