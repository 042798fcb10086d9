import { z } from "zod";
import { messageOf } from "../domain/errors.js";
import { asObject, type Json, objectsIn } from "./json.js";
import type { ModelErrorKind } from "./model.js";

/** What a server said about a request that failed. */
export type Complaint = {
  message: string;
  /** Its `type` and `code`, which tell more than some messages do. */
  labels: string;
  /** An HTTP status given in the body. */
  status?: number;
};

/** Some errors go on to quote the prompt or the reply, which may say anything. */
const SEARCHED_CHARACTERS = 300;

const OVERFLOW = [
  // vLLM: "This model's maximum context length is 16384 tokens. However, you requested 122946 tokens"
  /maximum context length/i,
  // vLLM: "The decoder prompt (length 8825) is longer than the maximum model length of 8192."
  /longer than the maximum model length/i,
  // vLLM: "You passed 40961 input tokens [...] However, the model's context length is only 40960"
  /context length is only/i,
  // SGLang, Together: "The input (9000 tokens) is longer than the model's context length (8192"
  /longer than the model'?s context length|exceeds the maximum allowed (input )?length/i,
  // Gemini: "The input token count (1196265) exceeds the maximum number of tokens allowed"
  // Vertex: "Unable to submit request because the input token count is 1200000 but model only"
  /input token count.*(exceeds|but model only)/i,
  // xAI: "This model's maximum prompt length is 131072 but the request contains 537812 tokens."
  /maximum prompt length/i,
  // Kimi: "Your request exceeded model token limit: 262144 (requested: 265424)"
  /exceeded model token limit/i,
  // Bedrock: "Input is too long for requested model." Its "Too many tokens" is a rate limit.
  /input is too long|too many input tokens/i,
  // Ollama: "the prompt is longer than the context length currently available to the model"
  /longer than the context length|input length exceeds the context length/i,
  // Groq, MiniMax and Z.ai
  /reduce the length of the messages|context window exceeds limit|prompt exceeds max length/i,
  // llama.cpp, with type exceed_context_size_error: "the request exceeds the available context size"
  /exceed_context_size_error|exceeds the available context size/i,
  // llama.cpp, as a 500: "Context size has been exceeded."
  /context size has been exceeded/i,
  // LM Studio: "tokens to keep from the initial prompt is greater than the context length"
  /greater than the context length/i,
  // Anthropic: "prompt is too long: 213462 tokens > 200000 maximum"
  /prompt is too long/i,
  // Anthropic: "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000"
  /exceed context limit/i,
  // OpenAI, with code context_length_exceeded: "Your input exceeds the context window of this model"
  /context_length_exceeded|exceeds the context window/i,
  // OpenAI, as a 429 that no waiting cures: "Request too large for gpt-4o in organization org-abc
  // on tokens per min (TPM): Limit 30000, Requested 45000."
  /request too large for/i,
];

const CONFIGURATION = [
  // OpenAI, as a 429 with code insufficient_quota: "You exceeded your current quota"
  /insufficient_quota|credit_balance_exhausted|(spend|organization_usage)_limit_exceeded/,
  // Kimi and Z.ai, as a 429: "Your account is suspended due to insufficient balance"
  /exceeded_current_quota_error|insufficient (balance|credits)/i,
  // Gemini, as a 429: "Your prepayment credits are depleted." Its "exceeded your current quota" passes.
  // xAI, as a 429: "has either used all available credits or reached its monthly spending limit"
  /credits are depleted|monthly spending (cap|limit)/i,
  // Gemini, as a 400: "API key not valid. Please pass a valid API key."
  /API key (not valid|expired)|location is not supported/i,
  // Bedrock, as a 400: "The provided model identifier is invalid."; "Invocation of model ID [...]
  // with on-demand throughput isn't supported."; OpenRouter: "x is not a valid model ID"
  /model identifier is invalid|with on-demand throughput|not a valid model ID/i,
  // Anthropic, as a 400: "Your credit balance is too low to access the Anthropic API."
  /credit balance is too low/i,
  // Anthropic, as a 400: "You have reached your specified API usage limits."
  /reached your specified (workspace )?API usage limits/i,
  // OpenAI's codes for a wrong model name, and for a setting that the model does not take
  /model_not_found|unsupported_parameter|unknown_parameter|unsupported_value/,
  // vLLM: '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
  /--enable-auto-tool-choice/,
  // llama.cpp, as a 500: "tools param requires --jinja flag"
  /requires --jinja/,
  // Ollama: "registry.ollama.ai/library/llama3:latest does not support tools"
  /does not support tools/i,
];

/** One input is refused, whatever the status says of the account. */
const FILTERED = [
  // OpenRouter, as a 403: 'openai/gpt-5 requires moderation on OpenAI. Your input was flagged for'
  /requires moderation|input was flagged/i,
  // Azure's codes and OpenAI's. xAI, as a 403: "Content violates usage guidelines."
  /content_filter|content_policy_violation|invalid_prompt|cyber_policy|violates usage guidelines/i,
];

/** Labels of errors that arrive within a stream, and so without their status. */
const BUSY =
  /overloaded|rate_limit_error|rate_limit_exceeded|too_many_requests|throttling|serviceUnavailable/i;
const INVALID = /invalid_request_error|validationException/i;

const detailSchema = z.object({
  message: z.string().optional().catch(undefined),
  // FastAPI's own errors, such as vLLM's 404 for a wrong path
  detail: z.string().optional().catch(undefined),
  // OpenRouter says "Provider returned error", and puts that error here.
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
  type: z.string().catch(""),
  code: z.union([z.string(), z.number()]).catch(""),
});
const nestedSchema = z.object({ error: detailSchema });
const bareSchema = z.object({ error: z.string() });

/** Servers and gateways also send errors with status 200, as the answer or as one of its events. */
export function errorIn(body: Json): Json | undefined {
  if (body.error || body.object === "error" || body.type === "error") return body;
  if (body.type === "response.failed") return asObject(body.response);
  // OpenRouter's form, when the provider behind it fails
  return objectsIn(body.choices).find((choice) => choice.error || choice.finish_reason === "error");
}

export function readComplaint(given: unknown, text: string): Complaint {
  // Gemini wraps its errors in an array.
  const body = Array.isArray(given) ? given[0] : given;
  const fields = nestedSchema.safeParse(body).data?.error ?? detailSchema.safeParse(body).data;
  const status = Number(fields?.code);
  const message = fields?.message ?? bareSchema.safeParse(body).data?.error ?? fields?.detail;
  return {
    message: [message ?? text, fields?.metadata?.raw].filter(Boolean).join(": "),
    labels: fields ? `${fields.type} ${fields.code}` : "",
    status: status >= 400 && status < 600 ? status : undefined,
  };
}

export function sortComplaint(httpStatus: number, complaint: Complaint): ModelErrorKind {
  const said = `${complaint.labels} ${complaint.message.slice(0, SEARCHED_CHARACTERS)}`;
  if (OVERFLOW.some((pattern) => pattern.test(said))) return "overflow";
  if (CONFIGURATION.some((pattern) => pattern.test(said))) return "configuration";
  if (FILTERED.some((pattern) => pattern.test(said))) return "rejected";
  if (BUSY.test(complaint.labels)) return "unavailable";

  const implied = complaint.status ?? (INVALID.test(complaint.labels) ? 400 : 500);
  const status = httpStatus < 300 ? implied : httpStatus;
  if (status === 413) return "overflow";
  // Not 504: one request may always outlast a gateway, and be billed each time.
  if ([429, 502, 503, 529].includes(status)) return "unavailable";
  if (status < 400 || [401, 402, 403, 404, 405, 407, 501].includes(status)) return "configuration";
  return status >= 500 || [408, 409, 424].includes(status) ? "transient" : "rejected";
}

/** For a connection that failed before any reply came. */
export function sortConnectionError(code: string, message: string): ModelErrorKind {
  // A certificate that is not trusted, or https:// for a server that speaks plain HTTP
  if (/CERT|^ERR_(SSL|TLS)_|^UNABLE_TO_VERIFY|^EPROTO$/.test(code)) return "configuration";
  // undici: "Proxy response (407) !== 200 when HTTP Tunneling"
  const isDenied = /^Proxy (response \(40[37]\)|Authentication Required)/.test(message);
  return isDenied || code === "UND_ERR_INVALID_ARG" ? "configuration" : "unavailable";
}

/** Only the user can mend credentials, unless the service that renews them is down. */
export function sortCredentialsError(error: unknown): ModelErrorKind {
  const { status, code, cause } = asObject(error);
  const said = `${code} ${messageOf(error)} ${cause ? messageOf(cause) : ""}`;
  const isDown = /ECONN|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|ENETUNREACH|fetch failed/.test(said);
  return isDown || Number(status) >= 500 || status === 429 ? "unavailable" : "configuration";
}

/** Reads `Retry-After`, which holds seconds or an HTTP date. */
export function retryAfterMs(header: string | undefined, now: number): number | undefined {
  if (!header?.trim()) return undefined;
  const seconds = Number(header);
  const ms = Number.isNaN(seconds) ? Date.parse(header) - now : seconds * 1000;
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
