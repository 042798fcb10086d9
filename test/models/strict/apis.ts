/**
 * Each API as its documentation gives it, written apart from `src/models`.
 *
 * `turnsIn` throws at a request that breaks the API's rules. It returns each earlier reply of the
 * model: the command that it ran, the proof of reasoning that came back with it, and all that
 * precedes it. `events` streams a reply in pieces, as the provider does.
 */

export class Invalid extends Error {}

export function demand(holds: unknown, message: string): void {
  if (!holds) throw new Invalid(message);
}

const halves = (text: string) => [text.slice(0, 5), text.slice(5)];
const withoutCacheMarks = (value: unknown) =>
  JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));

function demandResults(asked: unknown[], answered: unknown[]): void {
  demand(JSON.stringify(asked) === JSON.stringify(answered), "each call needs its result next");
}

function demandAlternation(messages: { role: string }[]): void {
  for (const [index, { role }] of messages.entries()) {
    demand((role === "user") === (index % 2 === 0), "roles must alternate, from the user's");
  }
}

export const THOUGHT = "Let me think.";

export const messagesApi = {
  turnsIn({ system, tools, messages, max_tokens }) {
    demand(max_tokens > 0 && max_tokens <= 128_000, "max_tokens is out of range");
    demand(JSON.stringify([system, messages]).split("cache_control").length <= 5, "over 4 marks");
    demandAlternation(messages);
    return messages.flatMap(({ role, content }, index) => {
      if (role !== "assistant") return [];
      const calls = content.filter(({ type }) => type === "tool_use");
      const results = messages[index + 1].content.slice(0, calls.length);
      demandResults(
        calls.map(({ id }) => id),
        results.map(({ tool_use_id }) => tool_use_id),
      );
      const at = content.findIndex(({ type }) => type === "thinking");
      demand(at <= 0 && (at < 0 || content[0].thinking === THOUGHT), "thinking was modified");
      const before = withoutCacheMarks([system, tools, messages.slice(0, index)]);
      return { command: calls[0]?.input.command, proof: content[at]?.signature, before };
    });
  },
  before: ({ system, tools, messages }) => withoutCacheMarks([system, tools, messages]),
  events({ id, name, args, proof, refuses }) {
    const block = (index, content_block, deltas) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
    const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 1 };
    const blocks = [
      ...block(0, { type: "thinking", thinking: "", signature: "" }, [
        ...halves(THOUGHT).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature: proof },
      ]),
      { type: "ping" },
      ...block(
        1,
        { type: "text", text: "" },
        halves("Working.").map((text) => ({ type: "text_delta", text })),
      ),
      ...block(
        2,
        { type: "tool_use", id, name, input: {} },
        halves(JSON.stringify(args)).map((partial_json) => ({
          type: "input_json_delta",
          partial_json,
        })),
      ),
    ];
    const delta = refuses
      ? { stop_reason: "refusal", stop_details: { type: "refusal", category: "cyber" } }
      : { stop_reason: "tool_use", stop_sequence: null };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", content: [], usage };
    return [
      { type: "message_start", message },
      ...(refuses ? [] : blocks),
      { type: "message_delta", delta, usage: { input_tokens: null, output_tokens: 10 } },
      { type: "message_stop" },
    ];
  },
};

export const responsesApi = {
  turnsIn({ input, store, max_output_tokens = 16 }) {
    demand(store === false && max_output_tokens >= 16, "store or max_output_tokens is wrong");
    demand(!input.some(({ type }) => type === "item_reference"), "items are not persisted");
    const ids = (kind) => input.filter(({ type }) => type === kind).map(({ call_id }) => call_id);
    demandResults(ids("function_call"), ids("function_call_output"));
    return input.flatMap((item, index) => {
      if (item.type !== "function_call" || input[index - 1].type === "function_call") return [];
      const opening = input.findLastIndex(
        ({ role, type }, at) => at < index && (role === "user" || type === "function_call_output"),
      );
      const said = input.slice(opening + 1, index);
      const proof = said[0]?.encrypted_content;
      demand(!proof || said.slice(1).every(({ phase }) => phase === "commentary"), "phase is lost");
      return { command: JSON.parse(item.arguments).command, proof };
    });
  },
  events({ id, name, args, proof, refuses }, { include = [] }) {
    const encrypted_content = include.includes("reasoning.encrypted_content") ? proof : null;
    const part = refuses
      ? { type: "refusal", refusal: "No cyber attacks." }
      : { type: "output_text", text: "Working.", annotations: [] };
    const summary = [{ type: "summary_text", text: THOUGHT }];
    const output = [
      { type: "reasoning", id: `rs_${id}`, summary, encrypted_content },
      { type: "message", id: `msg_${id}`, role: "assistant", phase: "commentary", content: [part] },
      { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(args) },
    ]
      .slice(0, refuses ? 2 : 3)
      .map((item) => ({ ...item, status: "completed" }));
    const response = { id: `resp_${id}`, created_at: 0, model: "any", error: null };
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 40 },
      output_tokens: 10,
    };
    return [
      { type: "response.created", response: { ...response, status: "in_progress", output: [] } },
      ...output.map((item, output_index) => ({
        type: "response.output_item.done",
        output_index,
        item,
      })),
      { type: "response.completed", response: { ...response, status: "completed", output, usage } },
    ];
  },
};

export const geminiApi = ({ takesIds }) => ({
  turnsIn({ contents, ...rest }) {
    const known = ["systemInstruction", "tools", "toolConfig", "generationConfig"];
    for (const field of Object.keys(rest)) demand(known.includes(field), `Unknown name "${field}"`);
    return contents.flatMap(({ role, parts }, index) => {
      demand(parts.length > 0, "contents.parts must not be empty");
      const calls = parts.filter(({ functionCall }) => functionCall);
      if (role !== "model" || calls.length === 0) return [];
      const results = contents[index + 1].parts.map(({ functionResponse }) => functionResponse);
      demandResults(
        calls.map(({ functionCall }) => functionCall.name),
        results.map((result) => result?.name),
      );
      demand(takesIds || !(calls[0].functionCall.id || results[0].id), 'Unknown name "id"');
      return { command: calls[0].functionCall.args.command, proof: calls[0].thoughtSignature };
    });
  },
  events({ name, args, proof, refuses }) {
    const chunk = (part, rest = {}) => ({
      candidates: [{ content: { role: "model", parts: [part] }, index: 0, ...rest }],
    });
    const usageMetadata = {
      promptTokenCount: 100,
      cachedContentTokenCount: 40,
      candidatesTokenCount: 4,
      thoughtsTokenCount: 6,
    };
    if (refuses) return [{ candidates: [{ finishReason: "PROHIBITED_CONTENT" }], usageMetadata }];
    return [
      ...halves(THOUGHT).map((text) => chunk({ text, thought: true })),
      ...halves("Working.").map((text) => chunk({ text })),
      chunk({ functionCall: { name, args }, thoughtSignature: proof }),
      { ...chunk({ text: "" }, { finishReason: "STOP" }), usageMetadata },
    ];
  },
});

export const converseApi = {
  turnsIn({ messages, toolConfig }) {
    demandAlternation(messages);
    return messages.flatMap(({ role, content }, index) => {
      demand(
        content.every(({ text }) => text === undefined || text.trim()),
        "blank text",
      );
      const calls = content.flatMap(({ toolUse }) => toolUse ?? []);
      if (role !== "assistant") return [];
      demand(toolConfig, "toolConfig must be defined when using toolUse");
      demandResults(
        calls.map(({ toolUseId }) => toolUseId),
        messages[index + 1].content.flatMap(({ toolResult }) => toolResult?.toolUseId ?? []),
      );
      const proof = content[0].reasoningContent?.reasoningText.signature;
      return { command: calls[0]?.input.command, proof };
    });
  },
  events({ id, name, args, proof, refuses }) {
    const deltas = (contentBlockIndex, pieces) => [
      ...pieces.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
      { contentBlockStop: { contentBlockIndex } },
    ];
    const thoughts = [...halves(THOUGHT).map((text) => ({ text })), { signature: proof }];
    const blocks = [
      ...deltas(
        0,
        thoughts.map((reasoningContent) => ({ reasoningContent })),
      ),
      ...deltas(
        1,
        halves("Working.").map((text) => ({ text })),
      ),
      { contentBlockStart: { contentBlockIndex: 2, start: { toolUse: { toolUseId: id, name } } } },
      ...deltas(
        2,
        halves(JSON.stringify(args)).map((input) => ({ toolUse: { input } })),
      ),
    ];
    const usage = { inputTokens: 60, cacheReadInputTokens: 40, outputTokens: 10, totalTokens: 110 };
    return [
      { messageStart: { role: "assistant" } },
      ...(refuses ? [] : blocks),
      { messageStop: { stopReason: refuses ? "guardrail_intervened" : "tool_use" } },
      { metadata: { usage, metrics: { latencyMs: 1 } } },
    ];
  },
};

/** Servers of Chat Completions differ in where the reasoning goes. */
function chatApi({ proofIn, reasoning, onCall = (_proof) => ({}), takesSeed = true }) {
  return {
    turnsIn({ messages, tools, seed }) {
      demand(takesSeed || seed === undefined, 'Unknown name "seed": Cannot find field.');
      return messages.flatMap((message, index) => {
        const { tool_calls: calls } = message;
        if (!calls) return [];
        demandResults(
          calls.map(({ id }) => id),
          messages
            .slice(index + 1, index + 1 + calls.length)
            .map(({ tool_call_id }) => tool_call_id),
        );
        const before = JSON.stringify([tools, messages.slice(0, index)]);
        const { command } = JSON.parse(calls[0].function.arguments);
        return { command, proof: proofIn(message), before };
      });
    },
    before: ({ tools, messages }) => JSON.stringify([tools, messages]),
    events({ id, name, args, proof, refuses }, { stream_options }) {
      const chunk = (delta, finish_reason = null) => ({
        id: `chat_${id}`,
        object: "chat.completion.chunk",
        choices: [{ index: 0, delta, finish_reason }],
        usage: null,
      });
      const opening = { id, type: "function", function: { name, arguments: "" }, ...onCall(proof) };
      const pieces = halves(JSON.stringify(args)).map((text) => ({
        function: { arguments: text },
      }));
      const deltas = [
        ...reasoning(proof),
        ...halves("Working.").map((content) => ({ content })),
        ...[opening, ...pieces].map((call) => ({ tool_calls: [{ index: 0, ...call }] })),
      ];
      const usage = {
        prompt_tokens: 100,
        prompt_tokens_details: { cached_tokens: 40 },
        completion_tokens: 10,
      };
      return [
        chunk({ role: "assistant", content: null }),
        ...(refuses ? [] : deltas).map((delta) => chunk(delta)),
        chunk({}, refuses ? "content_filter" : "tool_calls"),
        ...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
        "[DONE]",
      ];
    },
  };
}

export const deepSeekApi = chatApi({
  proofIn: (message) => message.reasoning_content,
  reasoning: (proof) => halves(proof).map((reasoning_content) => ({ reasoning_content })),
});

export const geminiChatApi = chatApi({
  proofIn: (message) => message.tool_calls[0].extra_content?.google.thought_signature,
  reasoning: () => [],
  onCall: (thought_signature) => ({ extra_content: { google: { thought_signature } } }),
  takesSeed: false,
});

export const openRouterApi = chatApi({
  proofIn({ reasoning_details: details }) {
    demand(!details || (details.length === 1 && details[0].text === THOUGHT), "details modified");
    return details?.[0].signature;
  },
  reasoning(signature) {
    const detail = { type: "reasoning.text", format: "anthropic-claude-v1", index: 0 };
    return [
      ...halves(THOUGHT).map((text) => ({
        reasoning: text,
        reasoning_details: [{ ...detail, text }],
      })),
      { reasoning_details: [{ ...detail, signature }] },
    ];
  },
});
