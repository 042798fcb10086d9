import { modelSettingsSchema } from "../domain/model-settings.js";
import { keyVariable, type Provider, splitModel } from "../models/keys.js";
import { listModels } from "../models/listing.js";
import type { Environment } from "../system/environment.js";

export type ModelChoice = {
  model?: string | undefined;
  baseUrl?: string | undefined;
  agent?: string | undefined;
};

type Role = { model: string; baseUrl?: string; region?: string; project?: string };

const LOCAL_SERVER = "http://127.0.0.1:8000/v1";

/** The model to name for a provider, and its family, for a server that does not list that one. */
const USUAL_MODELS = {
  anthropic: { name: "claude-sonnet-5-5", family: /^claude-sonnet-/ },
  openai: { name: "gpt-6.1-sol", family: /^gpt-[\d.]+(-sol)?$/ },
  google: { name: "gemini-3.8-flash", family: /^gemini-[\d.]+-flash$/ },
  openrouter: { name: "anthropic/claude-sonnet-5.5", family: /^anthropic\/claude-sonnet-[\d.]+$/ },
  "openai-compatible": { name: "qwen3-coder", family: /^(?!.*(embed|rerank|whisper))/i },
} satisfies Partial<Record<Provider, { name: string; family: RegExp }>>;
type UsualProvider = keyof typeof USUAL_MODELS;

const MAKERS: Record<string, UsualProvider> = {
  "claude-code": "anthropic",
  codex: "openai",
  "gemini-cli": "google",
};

/** The two roles of a new configuration. `layout` names the agent whose files the folder holds. */
export async function rolesFor(
  choice: ModelChoice,
  layout: string | undefined,
  environment: Environment,
): Promise<{ executor: Role & { agent: string | undefined }; optimizer: Role }> {
  const model =
    choice.model ??
    (await chooseModel(providerFor(choice, layout, environment), choice, environment));
  const { provider } = splitModel(model);
  const baseUrl = choice.baseUrl ?? (provider === "openai-compatible" ? LOCAL_SERVER : undefined);
  const role = { model, baseUrl, ...cloudSettings(provider, environment) };
  // A program without a maker takes any model.
  const suits = layout && (MAKERS[layout] ?? provider) === provider;
  const agent = choice.agent ?? (suits ? layout : undefined);
  return { executor: { agent, ...role }, optimizer: role };
}

function providerFor(
  { agent, baseUrl }: ModelChoice,
  layout: string | undefined,
  environment: Environment,
): UsualProvider {
  const asked = MAKERS[agent ?? ""];
  if (asked || baseUrl) return asked ?? "openai-compatible";
  const own = MAKERS[agent ?? layout ?? ""];
  if (own === "anthropic") return own;
  const keyed = [own, ...(Object.keys(USUAL_MODELS) as UsualProvider[])].find(
    (provider) => provider && hasKey(provider, environment),
  );
  return keyed ?? "openai-compatible";
}

function hasKey(provider: Provider, environment: Environment): boolean {
  return Boolean(environment[keyVariable({ model: `${provider}/` }) ?? ""]);
}

/** Asks only a server that the user named, or a provider for which there is a key. */
async function chooseModel(
  provider: UsualProvider,
  { baseUrl }: ModelChoice,
  environment: Environment,
): Promise<string> {
  const { name, family } = USUAL_MODELS[provider];
  const usual = `${provider}/${name}`;
  // A wrong address is reported when the whole configuration is checked.
  const settings = modelSettingsSchema.safeParse({ model: usual, baseUrl }).data;
  if (!settings || !(baseUrl || hasKey(provider, environment))) return usual;

  const served = await listModels(settings, environment);
  const related = served.filter((each) => family.test(each));
  if (served.includes(name) || related.length === 0) return usual;
  if (provider !== "openai-compatible") {
    related.sort((one, other) => other.localeCompare(one, "en", { numeric: true }));
  }
  return `${provider}/${related[0]}`;
}

function cloudSettings(provider: Provider, environment: Environment): Omit<Role, "model"> {
  const { AWS_REGION, AWS_DEFAULT_REGION, GOOGLE_CLOUD_PROJECT, GOOGLE_CLOUD_LOCATION } =
    environment;
  if (provider === "bedrock") return { region: AWS_REGION || AWS_DEFAULT_REGION || undefined };
  if (provider !== "vertex") return {};
  return { project: GOOGLE_CLOUD_PROJECT || undefined, region: GOOGLE_CLOUD_LOCATION || undefined };
}
