import { InputError } from "../domain/errors.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { type Json, omit } from "./json.js";
import { type Provider, splitModel } from "./keys.js";

/** Chat Completions, Anthropic's Messages, OpenAI's Responses, Google's generateContent, Converse. */
export type Api = "chat" | "messages" | "responses" | "gemini" | "converse";

export type Outgoing = { body: Json; headers: Record<string, string> };

/** Where one provider serves its models, and in which APIs. */
type Route = {
  /** Pawl's own loop speaks the first. Another program may speak any. */
  apis(name: string): [Api, ...Api[]];
  /** Throws `InputError` if the settings do not say enough. */
  baseUrl(settings: ModelSettings): string;
  /** Where that differs from the API's own. */
  path?(api: Api, name: string, stream: boolean): string;
  /** Without one, the key goes as a bearer token. */
  keyHeader?: string;
  /** Turns a request of the API's maker into this provider's form of it. */
  adapt?(api: Api, request: Outgoing): Outgoing;
  /** Where it lists the names that `model` takes. */
  listing?: string;
};

export function isClaude(name: string): boolean {
  return /claude/i.test(name);
}

function needs({ model }: ModelSettings, what: string): never {
  throw new InputError(`${model} needs ${what}`);
}

function geminiMethod(stream: boolean): string {
  return stream ? "streamGenerateContent?alt=sse" : "generateContent";
}

function vertexHost(region: string): string {
  if (region === "global") return "aiplatform.googleapis.com";
  return ["us", "eu"].includes(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

export const ROUTES: Record<Provider, Route> = {
  "openai-compatible": {
    apis: () => ["chat"],
    baseUrl: (settings) => needs(settings, "a baseUrl, such as http://localhost:8000/v1"),
    listing: "models",
  },

  anthropic: {
    apis: () => ["messages"],
    baseUrl: () => "https://api.anthropic.com/v1",
    keyHeader: "x-api-key",
    listing: "models?limit=1000",
  },

  // The Responses API, since Chat Completions refuses tools to newer models while they reason:
  // "Function tools with reasoning_effort are not supported for gpt-5.6-terra in
  // /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."
  openai: {
    apis: () => ["responses"],
    baseUrl: () => "https://api.openai.com/v1",
    listing: "models",
  },

  google: {
    apis: () => ["gemini"],
    baseUrl: () => "https://generativelanguage.googleapis.com/v1beta",
    keyHeader: "x-goog-api-key",
    listing: "models?pageSize=1000",
  },

  // Its list holds what could be deployed, and a request names a deployment.
  azure: {
    apis: () => ["responses", "chat"],
    baseUrl: (settings) =>
      needs(settings, "a baseUrl, such as https://RESOURCE.openai.azure.com/openai/v1"),
    keyHeader: "api-key",
  },

  openrouter: {
    apis: () => ["chat", "messages", "responses"],
    baseUrl: () => "https://openrouter.ai/api/v1",
    listing: "models",
  },

  bedrock: {
    apis: (name) => [isClaude(name) ? "messages" : "converse"],
    baseUrl: (settings) => `https://bedrock-runtime.${awsRegion(settings)}.amazonaws.com`,
    path(api, name, stream): string {
      const invoke = stream ? "invoke-with-response-stream" : "invoke";
      const converse = stream ? "converse-stream" : "converse";
      return `model/${encodeURIComponent(name)}/${api === "messages" ? invoke : converse}`;
    },
    adapt(api, request): Outgoing {
      if (api !== "messages") return request;
      const { "anthropic-beta": betas, "anthropic-version": _, ...headers } = request.headers;
      const body = {
        ...omit(request.body, ["model", "stream"]),
        anthropic_version: "bedrock-2023-05-31",
        anthropic_beta: betas?.split(/\s*,\s*/),
      };
      return { body, headers };
    },
  },

  vertex: {
    apis: (name) => [isClaude(name) ? "messages" : "gemini"],
    baseUrl(settings): string {
      const { project = needs(settings, "a project"), region = "global" } = settings;
      return `https://${vertexHost(region)}/v1/projects/${project}/locations/${region}`;
    },
    path: (api, name, stream) =>
      api === "messages"
        ? `publishers/anthropic/models/${name}:${stream ? "streamRawPredict" : "rawPredict"}`
        : `publishers/google/models/${name}:${geminiMethod(stream)}`,
    adapt: (api, { body, headers }) => ({
      headers,
      body:
        api === "messages"
          ? { ...omit(body, ["model"]), anthropic_version: "vertex-2023-10-16" }
          : body,
    }),
  },
};

export function awsRegion(settings: ModelSettings): string {
  return settings.region ?? needs(settings, "a region, such as us-east-1");
}

/** `path` may end in a query, which joins the one in `baseUrl`. */
export function addressOf(settings: ModelSettings, path: string): URL {
  const route = ROUTES[splitModel(settings.model).provider];
  const url = new URL(settings.baseUrl ?? route.baseUrl(settings));
  const [below, query] = path.split("?");
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${below}`;
  for (const [name, value] of new URLSearchParams(query)) url.searchParams.set(name, value);
  return url;
}

export function pathOf(model: string, api: Api, stream: boolean): string {
  const { provider, name } = splitModel(model);
  const own = ROUTES[provider].path?.(api, name, stream);
  if (own) return own;
  if (api === "gemini") return `models/${name}:${geminiMethod(stream)}`;
  return api === "chat" ? "chat/completions" : api;
}

export function apisOf(model: string): [Api, ...Api[]] {
  const { provider, name } = splitModel(model);
  return ROUTES[provider].apis(name);
}

/** Gemini's copy of Chat Completions refuses one: 'Unknown name "seed": Cannot find field.' */
export function takesSeed(model: string, api: Api): boolean {
  return api === "gemini" || (api === "chat" && !/^openai-compatible\/.*gemini/i.test(model));
}
