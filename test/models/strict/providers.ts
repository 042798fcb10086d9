/** What each provider adds to its API: an address, a way to be recognized, and its own words. */

import {
  converseApi,
  deepSeekApi,
  demand,
  geminiApi,
  geminiChatApi,
  messagesApi,
  openRouterApi,
  responsesApi,
} from "./apis.js";

const asAnthropic = (message) => ({
  type: "error",
  error: { type: "invalid_request_error", message },
});
const asOpenAi = (message) => ({ error: { message, type: "invalid_request_error", code: null } });
const asGoogle = (message) => [{ error: { code: 400, message, status: "INVALID_ARGUMENT" } }];
const asAws = (message) => ({ message });

const GEMINI_OVERFLOW =
  "The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).";
const UNSIGNED = "skip_thought_signature_validator";
const VERTEX = "/v1/projects/mine/locations/global";

const claude = {
  api: messagesApi,
  bindsReasoning: true,
  error: asAnthropic,
  overflow: "prompt is too long: 213462 tokens > 200000 maximum",
  refusal: "refusal: cyber",
};
const gpt = {
  api: responsesApi,
  error: asOpenAi,
  overflow: "Your input exceeds the context window of this model.",
  refusal: "refusal: No cyber attacks.",
};
const gemini = {
  error: asGoogle,
  overflow: GEMINI_OVERFLOW,
  standIn: UNSIGNED,
  refusal: "PROHIBITED_CONTENT",
};
const chat = { base: "/v1", path: "/chat/completions", auth: "bearer", refusal: "content_filter" };

export const PROVIDERS = {
  "openai-compatible/deepseek-v4-pro": {
    ...chat,
    api: deepSeekApi,
    standIn: " ",
    error: asOpenAi,
    overflow: "This model's maximum context length is 1048576 tokens.",
  },
  "openai-compatible/gemini-3.8-flash": { ...gemini, ...chat, api: geminiChatApi },
  "anthropic/claude-sonnet-5-5": {
    ...claude,
    base: "/v1",
    path: "/messages",
    auth: "x-api-key",
    check: (_body, headers) =>
      demand(headers["anthropic-version"], "anthropic-version is required"),
  },
  "openai/gpt-6.1-sol": { ...gpt, base: "/v1", path: "/responses", auth: "bearer" },
  "google/gemini-3.8-flash": {
    ...gemini,
    api: geminiApi({ takesIds: true }),
    base: "/v1beta",
    path: "/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
    auth: "x-goog-api-key",
  },
  "bedrock/global.anthropic.claude-sonnet-5-5": {
    ...claude,
    base: "",
    path: "/model/global.anthropic.claude-sonnet-5-5/invoke-with-response-stream",
    auth: "aws",
    error: asAws,
    overflow: "Input is too long for requested model.",
    check(body) {
      demand(body.anthropic_version === "bedrock-2023-05-31", "anthropic_version is required");
      demand(!("model" in body || "stream" in body), "Extra inputs are not permitted");
    },
  },
  "bedrock/us.amazon.nova-pro-v1:0": {
    api: converseApi,
    base: "",
    path: "/model/us.amazon.nova-pro-v1%3A0/converse-stream",
    auth: "aws",
    error: asAws,
    overflow: "Input is too long for requested model.",
    refusal: "guardrail_intervened",
    check: ({ inferenceConfig }) =>
      demand(!(inferenceConfig?.maxTokens > 10_000), "maxTokens exceeds the model limit"),
  },
  "vertex/gemini-3.8-flash": {
    ...gemini,
    api: geminiApi({ takesIds: false }),
    base: VERTEX,
    path: "/publishers/google/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
    auth: "google",
  },
  "vertex/claude-sonnet-5-5": {
    ...claude,
    base: VERTEX,
    path: "/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict",
    auth: "google",
    check(body) {
      demand(body.anthropic_version === "vertex-2023-10-16", "anthropic_version is required");
      demand(!("model" in body), "model: Extra inputs are not permitted");
    },
  },
  "azure/gpt-6.1-sol": { ...gpt, base: "/openai/v1", path: "/responses", auth: "api-key" },
  "openrouter/anthropic/claude-sonnet-5.5": {
    ...chat,
    api: openRouterApi,
    base: "/api/v1",
    bindsReasoning: true,
    error: (raw) => ({
      error: { code: 400, message: "Provider returned error", metadata: { raw } },
    }),
    overflow: claude.overflow,
  },
};
