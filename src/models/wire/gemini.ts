import { z } from "zod";
import type { Reply } from "../../domain/messages.js";
import { callIdFrom } from "../history.js";
import { asObject, isObject, type Json, objectsIn, omit } from "../json.js";
import { type ToolOutput, those, type Wire } from "./wire.js";

/** Google takes each field under two names. */
const STATEFUL_FIELDS = ["cachedContent", "cached_content", "model"];
const COUNT_FIELDS = ["candidateCount", "candidate_count"];

const answerSchema = z.object({
  candidates: z.tuple(
    [z.object({ content: z.unknown().optional(), finishReason: z.string().nullish() })],
    z.unknown(),
  ),
});
const textSchema = z.object({ text: z.string(), thought: z.boolean().catch(false) });
const callSchema = z
  .object({
    functionCall: z.object({
      id: z.string(),
      name: z.string(),
      args: z.record(z.string(), z.unknown()).default({}),
    }),
  })
  .transform(({ functionCall }) => functionCall);
const outputSchema = z
  .object({
    functionResponse: z.object({ id: z.string().optional(), response: z.looseObject({}) }),
  })
  .transform(({ functionResponse: { id, response } }) => {
    const text = response.output ?? response.error ?? response.content;
    const output = typeof text === "string" ? text : JSON.stringify(response);
    return { callId: id, output, ...(response.error !== undefined && { failed: true }) };
  });

/** Google's generateContent. The model and the wish for a stream are in the path. */
export const geminiWire: Wire = {
  api: "gemini",
  route: "/v1beta/models/NAME:generateContent",
  serves: (path) => /^\/v1(beta)?\/models\/.+:(generate|streamGenerate)Content$/.test(path),
  wantsStream: (path) => path.endsWith(":streamGenerateContent"),
  headers: [],

  confine({ tools, generationConfig, generation_config, ...request }, { provider, seed }): Json {
    // Google itself runs every other kind of tool.
    const declared = objectsIn(tools).flatMap((tool) =>
      objectsIn(tool.functionDeclarations ?? tool.function_declarations),
    );
    const config = omit(asObject(generationConfig ?? generation_config), COUNT_FIELDS);
    return {
      ...omit(request, STATEFUL_FIELDS),
      ...(provider === "vertex" && { contents: objectsIn(request.contents).map(withoutIds) }),
      ...(declared.length > 0 && { tools: [{ functionDeclarations: declared }] }),
      generationConfig: { seed, ...config },
    };
  },

  // A call may have no id. The program would make one up, and its result would match no call.
  withCallIds: (answer, seed) => ({
    ...answer,
    ...(Array.isArray(answer.candidates) && {
      candidates: objectsIn(answer.candidates).map((candidate) => {
        if (!isObject(candidate.content)) return candidate;
        const parts = objectsIn(candidate.content.parts).map((part, index) =>
          isObject(part.functionCall)
            ? { ...part, functionCall: { id: callIdFrom(seed, index), ...part.functionCall } }
            : part,
        );
        return { ...candidate, content: { ...candidate.content, parts } };
      }),
    }),
  }),

  outputsIn({ contents }): ToolOutput[] {
    const parts = objectsIn(contents).map(({ parts }) => objectsIn(parts));
    const all = parts.map((some) => those(outputSchema, some));
    // OpenCode drops the ids. Its newest results are in the order of the calls before them.
    const newest = all.findLastIndex((outputs) => outputs.length > 0);
    const calls = parts[newest - 1]?.flatMap(({ functionCall }) => functionCall ?? []) ?? [];
    return all.flatMap((outputs, turn) =>
      outputs.flatMap((output, index) => {
        if (output.callId !== undefined) return output;
        return turn === newest ? { ...output, call: calls[index] } : [];
      }),
    );
  },

  read(answer): Reply {
    const [{ content, finishReason }] = answerSchema.parse(answer).candidates;
    const { parts } = asObject(content);
    const textWhere = (isThought: boolean): string =>
      those(textSchema, parts)
        .filter(({ thought }) => thought === isThought)
        .map(({ text }) => text)
        .join("");
    return {
      content: textWhere(false),
      reasoning: textWhere(true) || undefined,
      toolCalls: those(callSchema, parts),
      truncated: finishReason === "MAX_TOKENS",
    };
  },

  /** One part in each event, since Gemini CLI passes over a whole event for one empty part. */
  stream(answer): string {
    const [candidate] = objectsIn(answer.candidates);
    const parts = objectsIn(asObject(candidate?.content).parts);
    const events = parts.map((part, index) => {
      const content = { role: "model", parts: [part] };
      const isLast = index === parts.length - 1;
      return isLast
        ? { ...answer, candidates: [{ ...candidate, content }] }
        : { candidates: [{ content }] };
    });
    return (events.length > 0 ? events : [answer])
      .map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`)
      .join("");
  },
};

/** Vertex refuses them. */
function withoutIds(content: Json): Json {
  const parts = objectsIn(content.parts).map((part) => {
    const field = ["functionCall", "functionResponse"].find((name) => isObject(part[name]));
    return field ? { ...part, [field]: omit(asObject(part[field]), ["id"]) } : part;
  });
  return { ...content, parts };
}
