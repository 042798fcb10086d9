import type { LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import type { Reply } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { type Answered, Connection } from "./connection.js";
import { DIALECTS } from "./dialects.js";
import { tidyHistory } from "./history.js";
import type { Json } from "./json.js";
import { splitModel } from "./keys.js";
import { defaultOutputLimit } from "./limits.js";
import { estimateInputTokens } from "./metering.js";
import type { Completion, Model, ModelRequest } from "./model.js";
import { toSdkPrompt, toSdkTools } from "./prompt.js";
import { opaqueOf, returnable } from "./reasoning.js";
import { readReply, withCallIds } from "./reply.js";
import { type Api, apisOf, isClaude, type Outgoing, takesSeed } from "./routes.js";
import { readTextCalls, toTextHistory } from "./text-calls.js";

/** The SDK's other headers hold its stand-in for a key, or ask for betas that Pawl does not use. */
const SDK_HEADERS = ["anthropic-version", "user-agent"];

/** Throws `InputError` for settings that can never work. Sends nothing until it is asked to. */
export function createModel(settings: ModelSettings, environment: Environment): Model {
  const [api] = apisOf(settings.model);
  return new ProviderModel(settings, api, new Connection(settings, api, environment));
}

/** The SDK translates requests and replies. The address, the key and the errors stay with us. */
class ProviderModel implements Model {
  constructor(
    private readonly settings: ModelSettings,
    private readonly api: Api,
    private readonly connection: Connection,
  ) {}

  async complete(request: ModelRequest, signal?: AbortSignal): Promise<Completion> {
    const { settings, api, connection } = this;
    const { name } = splitModel(settings.model);
    const inText = settings.toolCalls === "text";
    const tools = inText ? [] : request.tools;
    const tidy = inText
      ? toTextHistory(request.messages, request.tools)
      : tidyHistory(request.messages);
    const { messages, prefix } = returnable(tidy, tools, api, name);

    // The SDK makes one call of the two halves, and a refusal or a bill needs only the first.
    let asked: Promise<Answered> | undefined;
    const generated = await this.generate({ messages, tools, seed: request.seed }, (outgoing) => {
      asked = connection.ask(outgoing, signal);
      return asked.then(({ answer }) => answer);
    }).then(
      (result) => ({ result }),
      (error: unknown) => ({ error }),
    );
    const read = (answer: Json): Reply => {
      if ("error" in generated) throw generated.error;
      const said = readReply(generated.result);
      const reply = withCallIds(inText ? readTextCalls(said, request.tools) : said, request);
      const opaque = opaqueOf({ api, answer, parts: generated.result.content, reply, prefix });
      return opaque ? { ...reply, opaque } : reply;
    };
    if (!asked && "error" in generated) throw generated.error;
    const { answer = {}, checkCost } = (await asked) ?? {};
    const completion = await connection.complete(
      answer,
      () => estimateInputTokens(request),
      () => read(answer),
    );
    return { ...completion, checkCost };
  }

  private async generate(
    { messages, tools, seed }: ModelRequest,
    ask: (outgoing: Outgoing) => Promise<Json>,
  ): Promise<LanguageModelV3GenerateResult> {
    const { settings, api } = this;
    const { provider, name } = splitModel(settings.model);
    const dialect = DIALECTS[api];
    // OpenRouter's request for a cache that moves along with the conversation.
    const caching = provider === "openrouter" && isClaude(name) && { type: "ephemeral" };
    const send: typeof fetch = async (_url, init) => {
      const headers = [...new Headers(init?.headers)].filter(([key]) => SDK_HEADERS.includes(key));
      const body = {
        ...JSON.parse(String(init?.body)),
        ...(caching && { cache_control: caching }),
      };
      const answer = await ask({ body, headers: Object.fromEntries(headers) });
      return new Response(JSON.stringify(dialect.repair?.(answer) ?? answer));
    };
    const unused = { baseURL: "http://unused.invalid", apiKey: "unused" };
    const sdk = await dialect.load(name, { ...unused, fetch: send }, provider);
    const limit = settings.maxOutputTokens ?? defaultOutputLimit(settings);
    return sdk.doGenerate({
      prompt: toSdkPrompt(messages, dialect),
      tools: tools.length > 0 ? toSdkTools(tools, dialect) : undefined,
      seed: takesSeed(settings.model, api) ? seed : undefined,
      temperature: settings.temperature,
      maxOutputTokens: limit && Math.max(limit, dialect.minOutputTokens ?? 1),
      providerOptions: dialect.callOptions,
    });
  }
}
