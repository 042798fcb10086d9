import { z } from "zod";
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
  /insufficient_quota/,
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

/** Anthropic's and OpenAI's labels, for errors that arrive without their status. */
const BUSY = /overloaded_error|rate_limit_error|rate_limit_exceeded/;

const detailSchema = z.object({
  message: z.string().optional().catch(undefined),
  // FastAPI's own errors, such as vLLM's 404 for a wrong path
  detail: z.string().optional().catch(undefined),
  type: z.string().catch(""),
  code: z.union([z.string(), z.number()]).catch(""),
});
const nestedSchema = z.object({ error: detailSchema });
const bareSchema = z.object({ error: z.string() });

/** Servers and gateways also send errors with status 200. */
export function holdsError(body: Record<string, unknown>): boolean {
  return Boolean(body.error) || body.object === "error";
}

export function readComplaint(body: unknown, text: string): Complaint {
  const fields = nestedSchema.safeParse(body).data?.error ?? detailSchema.safeParse(body).data;
  const status = Number(fields?.code);
  return {
    message: fields?.message ?? bareSchema.safeParse(body).data?.error ?? fields?.detail ?? text,
    labels: fields ? `${fields.type} ${fields.code}` : "",
    status: status >= 400 && status < 600 ? status : undefined,
  };
}

export function sortComplaint(httpStatus: number, complaint: Complaint): ModelErrorKind {
  const said = `${complaint.labels} ${complaint.message.slice(0, SEARCHED_CHARACTERS)}`;
  if (OVERFLOW.some((pattern) => pattern.test(said))) return "overflow";
  if (CONFIGURATION.some((pattern) => pattern.test(said))) return "configuration";
  if (BUSY.test(complaint.labels)) return "unavailable";

  const status = httpStatus < 300 ? (complaint.status ?? 500) : httpStatus;
  if (status === 413) return "overflow";
  if ([429, 502, 503, 504, 529].includes(status)) return "unavailable";
  if (status < 400 || [401, 402, 403, 404, 405, 407, 501].includes(status)) return "configuration";
  return status >= 500 || status === 408 || status === 409 ? "transient" : "rejected";
}

/** For a connection that failed before any reply came. */
export function sortConnectionError(code: string): ModelErrorKind {
  // A certificate that is not trusted, or https:// for a server that speaks plain HTTP
  if (/CERT|^ERR_(SSL|TLS)_|^UNABLE_TO_VERIFY|^EPROTO$/.test(code)) return "configuration";
  return "unavailable";
}

/** Reads `Retry-After`, which holds seconds or an HTTP date. */
export function retryAfterMs(header: string | undefined, now: number): number | undefined {
  if (!header?.trim()) return undefined;
  const seconds = Number(header);
  const ms = Number.isNaN(seconds) ? Date.parse(header) - now : seconds * 1000;
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
