import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { ACCESS_PROMPT } from "../../src/models/checks.js";

export const KEY = "sk-made-up-7c1f9b2e5d";

const APIS = {
  "/v1/messages": {
    key: (headers) => headers["x-api-key"],
    outputs: ({ messages }) =>
      messages
        .flatMap(({ content }) => content)
        .filter(({ type }) => type === "tool_result")
        .map(({ content }) => content),
    answer: (id, call) => ({
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "scripted",
      content: [
        { type: "thinking", thinking: "Let me see.", signature: "signed" },
        ...eachCall(id, call, (id, call) =>
          call
            ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: call.args }
            : { type: "text", text: "Done." },
        ),
      ],
      stop_reason: call ? "tool_use" : "end_turn",
      usage: {
        input_tokens: 60 + (call?.tokens ?? 0),
        cache_read_input_tokens: 40,
        output_tokens: 10,
      },
    }),
  },
  "/v1/responses": {
    key: (headers) => headers.authorization?.replace("Bearer ", ""),
    outputs: ({ input }) =>
      input.filter(({ type }) => type?.endsWith("call_output")).map(({ output }) => output),
    answer: (id, call) => ({
      id: `resp_${id}`,
      created_at: 0,
      model: "scripted",
      status: "completed",
      output: eachCall(id, call, (id, call) => ({
        id: `item_${id}`,
        status: "completed",
        ...responseItem(id, call),
      })),
      usage: {
        input_tokens: 100 + (call?.tokens ?? 0),
        input_tokens_details: { cached_tokens: 40 },
        output_tokens: 10,
        total_tokens: 110 + (call?.tokens ?? 0),
      },
    }),
  },
  "/v1/chat/completions": {
    key: (headers) => headers.authorization?.replace("Bearer ", ""),
    outputs: ({ messages }) =>
      messages.filter(({ role }) => role === "tool").map(({ content }) => content),
    answer: (id, call) => ({
      id: `chat_${id}`,
      choices: [
        { index: 0, message: chatMessage(id, call), finish_reason: call ? "tool_calls" : "stop" },
      ],
      usage: {
        prompt_tokens: 100,
        prompt_tokens_details: { cached_tokens: 40 },
        completion_tokens: 10,
      },
    }),
  },
  "/v1/models/NAME:streamGenerateContent?alt=sse": {
    key: (headers) => headers["x-goog-api-key"],
    outputs: ({ contents }) =>
      contents
        .flatMap(({ parts }) => parts)
        .flatMap((part) => part.functionResponse?.response ?? []),
    answer: (_id, call) => ({
      candidates: [
        {
          content: {
            role: "model",
            parts: [
              call ? { functionCall: { name: call.name, args: call.args } } : { text: "Done." },
            ],
          },
          finishReason: "STOP",
        },
      ],
      usageMetadata: {
        promptTokenCount: 100,
        cachedContentTokenCount: 40,
        candidatesTokenCount: 10,
      },
    }),
  },
};

const eachCall = (id, calls, write) =>
  Array.isArray(calls)
    ? calls.map((call, index) => write(`${id}_${index}`, call))
    : [write(id, calls)];

function chatMessage(id, call) {
  if (!call) return { role: "assistant", content: "Done." };
  const named = { name: call.name, arguments: JSON.stringify(call.args) };
  return {
    role: "assistant",
    tool_calls: [{ id: `call_${id}`, type: "function", function: named }],
  };
}

function responseItem(id, call) {
  if (!call) {
    const content = [{ type: "output_text", text: "Done.", annotations: [] }];
    return { type: "message", role: "assistant", content };
  }
  const named = { call_id: `call_${id}`, name: call.name, namespace: call.namespace };
  return typeof call.args === "string"
    ? { type: "custom_tool_call", ...named, input: call.args }
    : { type: "function_call", ...named, arguments: JSON.stringify(call.args) };
}

/**
 * The makers' APIs on loopback. The handler returns a call, nothing to end the turn, or
 * `{ status, body }`. Every answer counts 100 tokens in, 40 of them cached, and 10 out.
 * Messages and Responses also take a list of calls, and further `tokens` in a call.
 */
export async function startProviderServer(handler) {
  const requests = [];
  let answered = 0;
  const server = createServer(async (incoming, response) => {
    const api = APIS[incoming.url.replace(/[^/]+(?=:)/, "NAME")];
    const body = await json(incoming);
    const text = JSON.stringify(body);
    const request = { body, text, headers: incoming.headers, outputs: api.outputs(body) };
    const id = requests.push(request);
    let reply;
    if (api.key(incoming.headers) !== KEY) reply = { status: 401, body: { error: "wrong key" } };
    else if (!text.includes(ACCESS_PROMPT)) reply = await handler(request);
    if (!reply?.status) answered += 1;
    response.writeHead(reply?.status ?? 200, { "content-type": "application/json" });
    response.end(JSON.stringify(reply?.body ?? api.answer(id, reply)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    answered: () => answered,
    settings: {
      baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
      apiKeyEnv: "SCRIPTED_KEY",
    },
    close: () => server.close().closeAllConnections(),
  };
}
