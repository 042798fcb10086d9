/**
 * Ollama drops the oldest messages of a prompt that does not fit, the task first, and answers as if
 * all were well. Only its count of tokens can give that away.
 */
import { z } from "zod";
import type { Usage } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { Endpoint } from "./endpoint.js";
import { isObject, type Json, objectsIn, parseJson } from "./json.js";
import { splitModel } from "./keys.js";
import { isHosted } from "./limits.js";
import { ModelError } from "./model.js";
import { type Api, addressOf } from "./routes.js";

/** Ollama's smallest default. */
const SMALLEST_CONTEXT = 2048;
/** More than ordinary text has in any tokenizer. */
const MOST_CHARACTERS_PER_TOKEN = 6;
const TEXT_FIELDS = ["content", "text", "output", "arguments"];
const LIST_SECONDS = 3;
const MARKER = [
  { role: "user", content: "Are you ready?" },
  { role: "assistant", content: "Yes." },
];

const loadedSchema = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.int().optional() })),
});

type Exchange = { body: Json; answer: Json; usage: Usage };

export class CutPrompts {
  private readonly loaded: Endpoint;
  private hasNoList = false;

  constructor(
    private readonly settings: ModelSettings,
    private readonly api: Api,
    environment: Environment,
  ) {
    this.loaded = new Endpoint(
      addressOf(settings, "../api/ps"),
      { ...settings, requestTimeoutSeconds: LIST_SECONDS },
      environment,
    );
  }

  /**
   * Whether the model lost part of its prompt. Where the counts leave that open, `count` sends the
   * prompt again behind one more exchange: a server that drops the oldest messages counts no more.
   */
  async wasCut(exchange: Exchange, count: (body: Json) => Promise<number>): Promise<boolean> {
    const { body, usage } = exchange;
    const { inputTokens: read, outputTokens } = usage;
    if (isHosted(this.settings) || read === 0) return false;
    const field = this.api === "responses" ? "input" : "messages";
    const messages = objectsIn(body[field]);
    // What was dropped last did not fit beside the rest, and has no more tokens than bytes.
    const largest = messages
      .filter((message) => !isSystem(message))
      .reduce((most, message) => Math.max(most, Buffer.byteLength(JSON.stringify(message))), 0);
    const needed = read + Math.max(largest, outputTokens);
    const context = needed > SMALLEST_CONTEXT ? await this.ollamaContext(exchange) : undefined;
    // Ollama also makes room for a reply by forgetting the prompt.
    if (context?.isKnown && read + outputTokens > context.tokens) return true;

    const isDoubtful = context
      ? read + largest > context.tokens
      : lengthOfText(messages) > MOST_CHARACTERS_PER_TOKEN * Math.max(read, SMALLEST_CONTEXT);
    if (!isDoubtful) return false;
    const first = messages.findIndex((message) => !isSystem(message));
    const marked = messages.toSpliced(first, 0, ...MARKER);
    return (await count({ ...body, [field]: marked, ...this.shortestReply(body) })) <= read;
  }

  /** Nothing for another server, or for a model that Ollama passes on to its cloud. */
  private async ollamaContext({
    answer,
  }: Exchange): Promise<{ tokens: number; isKnown: boolean } | undefined> {
    const name = splitModel(this.settings.model).name.toLowerCase();
    // Its other APIs do not say whose they are.
    const isOllama = answer.system_fingerprint === "fp_ollama";
    if (/[-:]cloud$/.test(name) || (this.api === "chat" && !isOllama)) return undefined;

    const models = await this.loadedModels();
    const names = [name, `${name}:latest`];
    const tokens = models?.find((model) =>
      names.includes(model.name.toLowerCase()),
    )?.context_length;
    if (tokens) return { tokens, isKnown: true };
    return isOllama || models ? { tokens: SMALLEST_CONTEXT, isKnown: false } : undefined;
  }

  private async loadedModels(): Promise<z.infer<typeof loadedSchema>["models"] | undefined> {
    if (this.hasNoList) return undefined;
    try {
      const { bytes } = await this.loaded.send({ method: "GET", headers: {} });
      return loadedSchema.safeParse(parseJson(bytes.toString())).data?.models;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      this.hasNoList = error.kind === "configuration" || error.kind === "rejected";
      return undefined;
    }
  }

  private shortestReply(body: Json): Json {
    if (this.api === "responses") return { max_output_tokens: 16 };
    return "max_completion_tokens" in body ? { max_completion_tokens: 1 } : { max_tokens: 1 };
  }
}

function isSystem({ role }: Json): boolean {
  return role === "system" || role === "developer";
}

/** Leaves out images and reasoning, and counts a run of one character once. */
function lengthOfText(value: unknown): number {
  if (typeof value === "string") return value.replace(/(.)\1+/gs, "$1").length;
  const parts = isObject(value) ? TEXT_FIELDS.map((field) => value[field]) : value;
  return Array.isArray(parts) ? parts.reduce((sum, part) => sum + lengthOfText(part), 0) : 0;
}
