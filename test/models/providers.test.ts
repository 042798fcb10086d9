import { afterEach, describe, expect, it, vi } from "vitest";
import { InputError } from "../../src/domain/errors.js";
import { type ModelSettings, modelSettingsSchema } from "../../src/domain/model-settings.js";
import { keyVariable } from "../../src/models/keys.js";
import { createModel } from "../../src/models/providers.js";
import {
  assistant,
  BASH,
  bash,
  modelAt,
  REQUEST,
  recording,
  result,
  SUBMIT,
  system,
  user,
} from "./fixtures.js";

const AWKWARD = {
  ...REQUEST,
  messages: [
    system("Be brief."),
    user("Task."),
    assistant(""),
    user("Go on."),
    user("Two turns left."),
    assistant("", bash("hook_3_0", "ls"), { id: "b", name: "bash", args: {}, malformed: "{oops" }),
    result("hook_3_0", ""),
    result("b", "Error"),
    user("Last turn."),
  ],
};

const chatReply = (message: object, rest: object = {}, finish = "stop") => ({
  choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason: finish }],
  ...rest,
});
const anthropicReply = (stop = "tool_use") => ({
  id: "msg_1",
  type: "message",
  role: "assistant",
  model: "claude-sonnet-4-5",
  content: [
    { type: "thinking", thinking: "Hm.", signature: "c2ln" },
    { type: "text", text: "Listing." },
    { type: "tool_use", id: "toolu_1", name: "bash", input: { command: "ls" } },
  ],
  stop_reason: stop,
  stop_sequence: null,
  usage: {
    input_tokens: 100,
    cache_creation_input_tokens: 200,
    cache_read_input_tokens: 1000,
    output_tokens: 50,
  },
});
const OPENAI_REPLY = {
  id: "resp_1",
  object: "response",
  created_at: 1_750_000_000,
  status: "completed",
  model: "gpt-5",
  error: null,
  incomplete_details: null,
  output: [
    { type: "reasoning", id: "rs_1", summary: [] },
    {
      type: "message",
      id: "msg_1",
      role: "assistant",
      content: [{ type: "output_text", text: "Listing.", annotations: [] }],
    },
    {
      type: "function_call",
      id: "fc_1",
      call_id: "call_1",
      name: "bash",
      arguments: '{"command":"ls"}',
    },
  ],
  usage: {
    input_tokens: 1000,
    input_tokens_details: { cached_tokens: 800 },
    output_tokens: 50,
    output_tokens_details: { reasoning_tokens: 30 },
  },
};

async function exchange(reply: unknown, settings: Partial<ModelSettings> = {}, request = REQUEST) {
  const { baseUrl, seen } = await recording(reply);
  const completion = await modelAt(baseUrl, settings, "secret-key\n").complete(request);
  expect(seen).toHaveLength(1);
  return { ...completion, sent: seen[0] };
}

afterEach(() => vi.unstubAllEnvs());

describe("openai-compatible", () => {
  it("sends the settings, the tools and an awkward history in a form that servers take", async () => {
    const { sent } = await exchange(chatReply({ content: "Hi" }), { temperature: 0 }, AWKWARD);
    const call = (id: string, text: string) => ({
      id,
      type: "function",
      function: { name: "bash", arguments: text },
    });
    expect(sent).toMatchObject({
      url: "/v1/chat/completions",
      headers: { authorization: "Bearer secret-key", "content-type": "application/json" },
    });
    expect(sent?.body).toEqual({
      model: "org/tiny",
      max_tokens: 4096,
      temperature: 0,
      seed: 7,
      stream: true,
      stream_options: { include_usage: true },
      tools: [BASH, SUBMIT].map((tool) => ({ type: "function", function: tool })),
      messages: [
        { role: "system", content: "Be brief." },
        { role: "user", content: "Task." },
        { role: "assistant", content: "(empty)" },
        { role: "user", content: "Go on.\n\nTwo turns left." },
        {
          role: "assistant",
          content: null,
          tool_calls: [call("hook_3_0", '{"command":"ls"}'), call("b", "{}")],
        },
        { role: "tool", tool_call_id: "hook_3_0", content: "(empty)" },
        { role: "tool", tool_call_id: "b", content: "Error" },
        { role: "user", content: "Last turn." },
      ],
    });
  });

  it.each([
    [{ content: "A", reasoning_content: "R" }, "A", "R"],
    [{ content: "A", reasoning_content: "", reasoning: "R" }, "A", "R"],
    [{ content: null, reasoning: "R" }, "", "R"],
    [{ content: "\n<think>\nR\n</think>\n\nA" }, "A", "R"],
    [{ content: "R\n</think>\n\nA" }, "A", "R"],
    [{ content: "<think>R" }, "", "R"],
    [{ content: "<think>\n\n</think>\n\nA" }, "A", undefined],
    [{ content: "grep '</think>' log" }, "grep '</think>' log", undefined],
    [{ content: "Write:\n<think>\n</think>" }, "Write:\n<think>\n</think>", undefined],
  ])("separates the reasoning in %j", async (message, content, reasoning) => {
    const { reply } = await exchange(chatReply(message));
    expect([reply.content, reply.reasoning]).toEqual([content, reasoning]);
  });

  it("reads sloppy calls, and gives them the same ids every time", async () => {
    const sloppy = chatReply({
      tool_calls: [
        { id: "a", function: { name: "bash", arguments: { command: "ls" } } },
        { id: "a", function: { name: "bash", arguments: '{"command": "l' } },
        { function: { name: "bash", arguments: "[1]" } },
        { id: null, function: { name: "submit", arguments: "" } },
        { id: "", function: { name: "submit" } },
      ],
    });
    const { toolCalls } = (await exchange(sloppy)).reply;
    expect(toolCalls.map(({ id: _id, ...call }) => call)).toEqual([
      { name: "bash", args: { command: "ls" } },
      { name: "bash", args: {}, malformed: '{"command": "l' },
      { name: "bash", args: {}, malformed: "[1]" },
      { name: "submit", args: {} },
      { name: "submit", args: {} },
    ]);
    expect(new Set(toolCalls.map(({ id }) => id).filter(Boolean)).size).toBe(5);
    expect((await exchange(sloppy)).reply.toolCalls).toEqual(toolCalls);
  });

  it("estimates missing usage, and knows no cost without a price", async () => {
    const request = { messages: [user("x".repeat(4000))], tools: [], seed: 0 };
    const { usage, usd } = await exchange(chatReply({ content: "y".repeat(40) }), {}, request);
    expect(usage.inputTokens).toBeCloseTo(1000, -2);
    expect(usage.outputTokens).toBe(10);
    expect(usd).toBeNull();
  });

  it("keeps its connection, and a query in baseUrl", async () => {
    const { baseUrl, seen } = await recording(chatReply({ content: "Hi" }));
    const model = modelAt(`${baseUrl}/?version=1`);
    for (let call = 0; call < 6; call++) await model.complete(REQUEST);
    expect(new Set(seen.map(({ port }) => port)).size).toBeLessThanOrEqual(2);
    expect(seen[0]?.url).toBe("/v1/chat/completions?version=1");
  });
});

describe("anthropic", () => {
  const settings = { model: "anthropic/claude-sonnet-4-5", price: { input: 3, output: 15 } };

  it("marks the system prompt and the ends of this request and the last for caching", async () => {
    const { sent } = await exchange(anthropicReply(), settings, AWKWARD);
    const text = (value: string) => ({ type: "text", text: value });
    const cached = (value: string) => ({ ...text(value), cache_control: { type: "ephemeral" } });
    expect(sent).toMatchObject({
      url: "/v1/messages",
      headers: { "x-api-key": "secret-key", "anthropic-version": "2023-06-01" },
      body: { system: [cached("Be brief.")], tools: [{ input_schema: BASH.parameters }, {}] },
    });
    expect(sent?.body.messages).toEqual([
      { role: "user", content: [text("Task.")] },
      { role: "assistant", content: [text("(empty)")] },
      { role: "user", content: [cached("Go on.\n\nTwo turns left.")] },
      {
        role: "assistant",
        content: [
          { type: "tool_use", id: "hook_3_0", name: "bash", input: { command: "ls" } },
          { type: "tool_use", id: "b", name: "bash", input: {} },
        ],
      },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "hook_3_0", content: "(empty)" },
          { type: "tool_result", tool_use_id: "b", content: "Error" },
          cached("Last turn."),
        ],
      },
    ]);
  });

  it("marks a tool result that ends the conversation", async () => {
    const messages = [user("Task."), assistant("", bash("a", "ls")), result("a", "file")];
    const { sent } = await exchange(anthropicReply(), settings, { ...REQUEST, messages });
    expect(sent?.body.messages).toMatchObject([
      {},
      {},
      { content: [{ type: "tool_result", cache_control: { type: "ephemeral" } }] },
    ]);
  });

  it("reads the reply, and prices cached tokens at Anthropic's rates", async () => {
    const { reply, usage, usd } = await exchange(anthropicReply(), settings);
    expect(reply).toMatchObject({
      content: "Listing.",
      reasoning: "Hm.",
      toolCalls: [bash("toolu_1", "ls")],
      truncated: false,
    });
    expect(usage).toEqual({
      inputTokens: 1300,
      cacheReadTokens: 1000,
      cacheWriteTokens: 200,
      outputTokens: 50,
    });
    expect(usd).toBeCloseTo((100 * 3 + 1000 * 0.3 + 200 * 3.75 + 50 * 15) / 1e6, 12);
  });

  it("does not trust a call that the output limit cut", async () => {
    const { reply } = await exchange(anthropicReply("max_tokens"), settings);
    expect(reply.truncated).toBe(true);
    expect(reply.toolCalls).toEqual([
      { id: "toolu_1", name: "bash", args: {}, malformed: '{"command":"ls"}' },
    ]);
  });
});

describe("openai", () => {
  const model = "openai/gpt-5";

  it("sends a stateless request to the Responses API", async () => {
    const { sent } = await exchange(OPENAI_REPLY, { model, maxOutputTokens: 1 }, AWKWARD);
    expect(sent).toMatchObject({
      url: "/v1/responses",
      headers: { authorization: "Bearer secret-key" },
    });
    expect(sent?.body).toMatchObject({
      model: "gpt-5",
      store: false,
      max_output_tokens: 16,
      tools: [BASH, SUBMIT].map((tool) => ({ type: "function", ...tool, strict: false })),
      input: [
        { role: "developer", content: "Be brief." },
        { role: "user" },
        { role: "assistant" },
        { role: "user" },
        { type: "function_call", call_id: "hook_3_0", arguments: '{"command":"ls"}' },
        { type: "function_call", call_id: "b", arguments: "{}" },
        { type: "function_call_output", call_id: "hook_3_0", output: "(empty)" },
        { type: "function_call_output", call_id: "b", output: "Error" },
        { role: "user" },
      ],
    });
  });

  it.each([
    [undefined, 200 * 2 + 800 * 0.2 + 50 * 10],
    [0.5, 200 * 2 + 800 * 0.5 + 50 * 10],
  ])("reads the reply, and prices it with cacheRead %s", async (cacheRead, millionths) => {
    const price = { input: 2, output: 10, cacheRead };
    const { reply, usage, usd } = await exchange(OPENAI_REPLY, { model, price });
    expect(reply).toMatchObject({
      content: "Listing.",
      toolCalls: [bash("call_1", "ls")],
      truncated: false,
    });
    expect(usage).toEqual({
      inputTokens: 1000,
      cacheReadTokens: 800,
      cacheWriteTokens: 0,
      outputTokens: 50,
    });
    expect(usd).toBeCloseTo(millionths / 1e6, 12);
  });
});

describe.each([
  ["openai-compatible/tiny", chatReply({ content: "Hi" }), undefined],
  ["anthropic/claude-sonnet-4-5", anthropicReply(), "ANTHROPIC_API_KEY"],
  ["openai/gpt-5", OPENAI_REPLY, "OPENAI_API_KEY"],
])("%s", (model, reply, variable) => {
  it("takes no key from the environment", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", "ambient");
    vi.stubEnv("OPENAI_API_KEY", "ambient");
    const { baseUrl, seen } = await recording(reply);
    await modelAt(baseUrl, { model }).complete(REQUEST);
    expect(seen[0]?.headers).not.toHaveProperty("authorization");
    expect(seen[0]?.headers).not.toHaveProperty("x-api-key");
  });

  it("merges extraBody, without tool_choice when there are no tools", async () => {
    const extraBody = { top_k: 20, temperature: 0.5, tool_choice: "required" };
    const settings = { model, temperature: 1, extraBody };
    expect((await exchange(reply, settings)).sent?.body).toMatchObject(extraBody);
    const { sent } = await exchange(reply, settings, { ...REQUEST, tools: [] });
    expect(sent?.body).toMatchObject({ top_k: 20 });
    expect(sent?.body).not.toHaveProperty("tool_choice");
  });

  it("names the key's variable", () => {
    expect(keyVariable(modelSettingsSchema.parse({ model }))).toBe(variable);
    expect(keyVariable(modelSettingsSchema.parse({ model, apiKeyEnv: "MINE" }))).toBe("MINE");
  });
});

it("refuses settings that can never work", () => {
  const create = (model) => () => createModel(modelSettingsSchema.parse({ model }), {});
  expect(create("openai-compatible/tiny")).toThrow(InputError);
  expect(create("azure/mine")).toThrow(/needs a baseUrl/);
  expect(create("bedrock/us.amazon.nova-pro-v1:0")).toThrow(/needs a region/);
  expect(create("vertex/gemini-3.8-flash")).toThrow(/needs a project/);
});
