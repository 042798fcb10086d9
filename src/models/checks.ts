import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Message, Reply, ToolSpec } from "../domain/messages.js";
import { estimateInputTokens } from "./metering.js";
import { type Completion, type Model, ModelError, type ModelRequest, refusalOf } from "./model.js";
import { type Call, canPass } from "./retry.js";

export const ACCESS_PROMPT = "Say OK.";
const QUICK_RETRIES_MS = [200, 600];

/** When `ok` is false, `detail` says what to change. */
export type CheckResult = { ok: boolean; detail: string };

const BASH: ToolSpec = {
  name: "bash",
  description: "Runs a shell command.",
  parameters: {
    type: "object",
    properties: { command: { type: "string" } },
    required: ["command"],
  },
};
const TOOL_ADVICE =
  "Start vLLM with --enable-auto-tool-choice and the model's --tool-call-parser, or llama.cpp " +
  "with --jinja; for a model without native calls, set toolCalls: text";
const CONTEXT_ADVICE =
  "Raise the server's context (vLLM: --max-model-len, llama.cpp: -c, Ollama: OLLAMA_CONTEXT_LENGTH)";

/** Common enough to be one token in any tokenizer. */
const FILLER_WORD = " time";
const FILLER_TURNS = 4;
/** Left for the chat template and the question. */
const FRAME_TOKENS = 120;

/** One tiny request, which finds a wrong address, key or model name. Throws `ModelError`. */
export function checkAccess(model: Model): Promise<Completion> {
  return ask(model, { messages: [{ role: "user", content: ACCESS_PROMPT }], tools: [], seed: 0 });
}

/** Two turns, since a server may refuse only the second, which returns the first one's reasoning. */
export async function checkToolCall(model: Model): Promise<CheckResult> {
  const content = "Use the bash tool to run this command: echo ready";
  const request: ModelRequest = { messages: [{ role: "user", content }], tools: [BASH], seed: 0 };
  const first = await ask(model, request).catch(keepModelError);
  if (first instanceof ModelError) {
    return failed(/tool/i.test(first.message) ? `${first.message}. ${TOOL_ADVICE}` : first.message);
  }
  const fault = faultInCall(first.reply);
  if (fault) return failed(fault);

  const { content: said, toolCalls, opaque } = first.reply;
  const messages: Message[] = [
    ...request.messages,
    { role: "assistant", content: said, toolCalls, opaque },
    ...toolCalls.map(
      ({ id, name }): Message => ({ role: "tool", callId: id, name, content: "ready" }),
    ),
  ];
  const second = await ask(model, { ...request, messages }).catch(keepModelError);
  const error = second instanceof ModelError ? second : refusalOf(second.reply);
  if (error) return failed(`the model called a tool, but the next turn failed: ${error.message}`);
  return { ok: true, detail: "the model called a tool, and went on from its result" };
}

/** Does a prompt of about this many tokens arrive whole? Ollama drops old messages and succeeds. */
export async function checkContext(model: Model, tokens: number): Promise<CheckResult> {
  const wordsPerTurn = Math.max(1, Math.floor((tokens - FRAME_TOKENS) / FILLER_TURNS));
  const turn: Message[] = [
    { role: "user", content: `Ignore this:${FILLER_WORD.repeat(wordsPerTurn)}` },
    { role: "assistant", content: "OK", toolCalls: [] },
  ];
  const messages: Message[] = [
    // A new opening each time, since some servers leave cached tokens out of their count.
    { role: "system", content: `Check ${randomUUID().slice(0, 8)}.` },
    ...Array.from({ length: FILLER_TURNS }, () => turn).flat(),
    { role: "user", content: ACCESS_PROMPT },
  ];
  const request = { messages, tools: [], seed: 0 };
  const outcome = await ask(model, request).catch(keepModelError);
  if (outcome instanceof ModelError) {
    if (outcome.kind !== "overflow") return failed(outcome.message);
    return failed(
      `${tokens} tokens do not fit: ${outcome.message}. ${CONTEXT_ADVICE}, or lower maxOutputTokens`,
    );
  }
  const counted = outcome.usage.inputTokens;
  if (counted === estimateInputTokens(request)) {
    return failed(
      "the server reports no token counts, so a shortened prompt would go unnoticed. " +
        `Make sure that its context holds ${tokens} tokens`,
    );
  }
  if (counted < wordsPerTurn * FILLER_TURNS) {
    return failed(
      `the server read ${counted} of about ${tokens} tokens and silently dropped the rest. ${CONTEXT_ADVICE}`,
    );
  }
  return { ok: true, detail: `a prompt of ${counted} tokens arrived whole` };
}

function faultInCall(reply: Reply): string | undefined {
  const { toolCalls, truncated, content } = reply;
  if (toolCalls.some(({ name, args }) => name === BASH.name && typeof args.command === "string")) {
    return undefined;
  }
  if (truncated) {
    return (
      "the reply reached the output limit before a whole call. " +
      "Raise maxOutputTokens, or turn thinking off in extraBody"
    );
  }
  const [call] = toolCalls;
  const what = call
    ? `made a faulty call, ${excerpt(`${call.name} ${call.malformed ?? JSON.stringify(call.args)}`)}`
    : `called no tool, and said ${excerpt(content)}`;
  return refusalOf(reply)?.message ?? `the model ${what}. ${TOOL_ADVICE}`;
}

function ask(model: Model, request: ModelRequest): Promise<Completion> {
  return withQuickRetries(() => model.complete(request));
}

/** For checks, where the user is waiting and an outage is worth reporting. */
export async function withQuickRetries<Result>(call: Call<Result>): Promise<Result> {
  for (const delay of QUICK_RETRIES_MS) {
    const outcome = await call().catch(keepModelError);
    if (!(outcome instanceof ModelError)) return outcome;
    if (!canPass(outcome)) throw outcome;
    await sleep(delay);
  }
  return call();
}

function keepModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  throw error;
}

function failed(detail: string): CheckResult {
  return { ok: false, detail };
}

function excerpt(text: string): string {
  return JSON.stringify(text.slice(0, 120));
}
