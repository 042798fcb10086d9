import type { LanguageModelV3, LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { InputError, messageOf } from "../domain/errors.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { DIALECTS, type Dialect } from "./dialects.js";
import { Endpoint } from "./endpoint.js";
import { tidyHistory } from "./history.js";
import { keyVariable, splitModel } from "./keys.js";
import { costOf, readUsage } from "./metering.js";
import { type Completion, type Model, ModelError, type ModelRequest } from "./model.js";
import { toSdkPrompt, toSdkTools } from "./prompt.js";
import { readReply, withCallIds } from "./reply.js";
import { readTextCalls, toTextHistory } from "./text-calls.js";

/** Throws `InputError` for settings that can never work. Sends nothing until it is asked to. */
export function createModel(settings: ModelSettings, apiKey: string | undefined): Model {
  const dialect = DIALECTS[splitModel(settings.model).provider];
  return new ProviderModel(settings, dialect, createEndpoint(settings, apiKey));
}

export function createEndpoint(settings: ModelSettings, apiKey: string | undefined): Endpoint {
  const dialect = DIALECTS[splitModel(settings.model).provider];
  const baseUrl = settings.baseUrl ?? dialect.defaultBaseUrl;
  if (!baseUrl) {
    throw new InputError(`${settings.model} needs a baseUrl, such as http://localhost:8000/v1`);
  }
  if (settings.extraBody?.stream) {
    throw new InputError(`${settings.model}: replies are read whole; remove stream from extraBody`);
  }
  const url = new URL(baseUrl);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${dialect.path}`;
  const key = apiKey?.trim();
  return new Endpoint({
    url,
    key,
    keyHeaders: key ? dialect.keyHeader(key) : {},
    keyVariable: keyVariable(settings),
    timeoutSeconds: settings.requestTimeoutSeconds,
  });
}

/** The SDK translates requests and replies. The address, the key and the errors stay with us. */
class ProviderModel implements Model {
  private sdk: Promise<LanguageModelV3> | undefined;

  constructor(
    private readonly settings: ModelSettings,
    private readonly dialect: Dialect,
    private readonly endpoint: Endpoint,
  ) {}

  async complete(request: ModelRequest, signal?: AbortSignal): Promise<Completion> {
    const { messages, tools, seed } = request;
    const inText = this.settings.toolCalls === "text";
    const sent = inText
      ? { messages: toTextHistory(messages, tools), tools: [], seed }
      : { messages: tidyHistory(messages), tools, seed };
    const result = await this.generate(sent, signal);
    const reply = readReply(result);
    const usage = readUsage(result.usage, request, reply);
    return {
      reply: withCallIds(inText ? readTextCalls(reply, tools) : reply, request),
      usage,
      usd: costOf(usage, this.settings.price, this.dialect.cacheReadShare),
    };
  }

  private async generate(
    { messages, tools, seed }: ModelRequest,
    signal?: AbortSignal,
  ): Promise<LanguageModelV3GenerateResult> {
    const { settings, dialect } = this;
    this.sdk ??= dialect.load(splitModel(settings.model).name, {
      baseURL: "http://unused.invalid",
      apiKey: "unused",
      fetch: (_url, init) => this.send(init),
    });
    const sdk = await this.sdk;
    try {
      return await sdk.doGenerate({
        prompt: toSdkPrompt(messages, dialect),
        tools: tools.length > 0 ? toSdkTools(tools, dialect) : undefined,
        seed,
        temperature: settings.temperature,
        maxOutputTokens: Math.max(settings.maxOutputTokens, dialect.minOutputTokens ?? 1),
        providerOptions: dialect.callOptions,
        abortSignal: signal,
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof ModelError) throw error;
      const cause = error instanceof Error ? (error.cause ?? error) : error;
      throw this.endpoint.error("transient", `sent an unreadable reply: ${messageOf(cause)}`);
    }
  }

  private async send(init: RequestInit | undefined): Promise<Response> {
    // The SDK passes its headers as a plain object with lower-case names.
    const given = init?.headers as Record<string, string>;
    const { authorization: _bearer, "x-api-key": _key, ...headers } = given;
    const body = withExtraBody(String(init?.body), this.settings.extraBody);
    const answer = await this.endpoint.post(body, headers, init?.signal ?? undefined);
    return new Response(JSON.stringify(this.dialect.repair?.(answer) ?? answer));
  }
}

export function withExtraBody(body: string, extraBody: ModelSettings["extraBody"]): string {
  if (!extraBody) return body;
  const merged: Record<string, unknown> = { ...JSON.parse(body), ...extraBody };
  if (merged.tools) return JSON.stringify(merged);
  // Servers refuse these two in a request without tools.
  return JSON.stringify({ ...merged, tool_choice: undefined, parallel_tool_calls: undefined });
}
