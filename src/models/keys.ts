import {
  type ModelSettings,
  type PROVIDERS,
  VARIABLE_REFERENCE,
} from "../domain/model-settings.js";

export type Provider = (typeof PROVIDERS)[number];

/** Without a key, Bedrock and Vertex use their cloud's own credentials. */
const USUAL_VARIABLES: Record<Provider, string | undefined> = {
  "openai-compatible": undefined,
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GEMINI_API_KEY",
  azure: "AZURE_OPENAI_API_KEY",
  openrouter: "OPENROUTER_API_KEY",
  bedrock: undefined,
  vertex: undefined,
};

export const USUAL_KEYS = Object.values(USUAL_VARIABLES).filter((name) => name !== undefined);

/** How a machine reaches providers: its proxy, and who it is to a cloud. No run waits for these. */
export const MACHINE_VARIABLES = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  "AWS_BEARER_TOKEN_BEDROCK",
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_SESSION_TOKEN",
  "AWS_PROFILE",
  "AWS_CONFIG_FILE",
  "AWS_SHARED_CREDENTIALS_FILE",
  "GOOGLE_APPLICATION_CREDENTIALS",
];

/** The name may hold slashes of its own. The settings' schema has checked the provider. */
export function splitModel(model: string): { provider: Provider; name: string } {
  const slash = model.indexOf("/");
  return { provider: model.slice(0, slash) as Provider, name: model.slice(slash + 1) };
}

/** The environment variable that holds this model's key, if it has one. */
export function keyVariable(
  settings: Pick<ModelSettings, "model" | "apiKeyEnv">,
): string | undefined {
  return settings.apiKeyEnv ?? USUAL_VARIABLES[splitModel(settings.model).provider];
}

/** All that must be set for this model: its key's variable, and those that its headers name. */
export function secretVariables(settings: ModelSettings): string[] {
  const inHeaders = Object.values(settings.headers ?? {}).flatMap((value) =>
    [...value.matchAll(VARIABLE_REFERENCE)].map(([, name]) => name),
  );
  return [keyVariable(settings), ...inHeaders].filter((name) => name !== undefined);
}
