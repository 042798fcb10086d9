import { asObject, type Json, objectsIn } from "../json.js";
import type { Billed } from "../prices.js";
import {
  type AnswerReader,
  type Assembled,
  countSchema,
  countsSchema,
  describeCause,
} from "./reader.js";

const FILTERED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|MODEL_ARMOR/;

const usageSchema = countsSchema({
  promptTokenCount: countSchema,
  cachedContentTokenCount: countSchema,
  candidatesTokenCount: countSchema,
  thoughtsTokenCount: countSchema,
});

export const geminiAnswers: AnswerReader = {
  assemble(events): Assembled {
    const answer: Json = {};
    const candidate: Json = {};
    const parts: Json[] = [];
    for (const { candidates, ...chunk } of events) {
      const { content, ...rest } = objectsIn(candidates)[0] ?? {};
      Object.assign(answer, chunk);
      Object.assign(candidate, rest);
      for (const part of objectsIn(asObject(content).parts)) addPart(parts, part);
    }
    if (blockReason(answer)) return { answer, ended: true };
    return {
      answer: { ...answer, candidates: [{ ...candidate, content: { role: "model", parts } }] },
      ended: Boolean(candidate.finishReason),
    };
  },

  usageIn(answer): Billed {
    const usage = usageSchema.parse(answer.usageMetadata);
    return {
      inputTokens: usage.promptTokenCount,
      cacheReadTokens: usage.cachedContentTokenCount,
      cacheWriteTokens: 0,
      outputTokens: usage.candidatesTokenCount + usage.thoughtsTokenCount,
    };
  },

  refusalIn(answer): string | undefined {
    const { finishReason, finishMessage } = objectsIn(answer.candidates)[0] ?? {};
    if (FILTERED.test(String(finishReason))) return describeCause(finishReason, finishMessage);
    const blocked = blockReason(answer);
    return blocked && describeCause("the prompt was blocked", blocked);
  },
};

function blockReason({ promptFeedback }: Json): string | undefined {
  const { blockReason: reason } = asObject(promptFeedback);
  return typeof reason === "string" && !reason.endsWith("UNSPECIFIED") ? reason : undefined;
}

/** Text comes in pieces, and its signature with the last, which may be empty. */
function addPart(parts: Json[], part: Json): void {
  const last = parts.at(-1);
  const continues =
    typeof part.text === "string" &&
    typeof last?.text === "string" &&
    !last.thoughtSignature &&
    Boolean(last.thought) === Boolean(part.thought);
  if (continues) Object.assign(last, part, { text: `${last.text}${part.text}` });
  else if (part.text !== "" || part.thoughtSignature) parts.push({ ...part });
}
