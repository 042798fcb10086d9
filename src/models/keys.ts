import type { ModelSettings, PROVIDERS } from "../domain/model-settings.js";

export type Provider = (typeof PROVIDERS)[number];

const USUAL_VARIABLES: Record<Provider, string | undefined> = {
  "openai-compatible": undefined,
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
};

export const USUAL_KEYS = Object.values(USUAL_VARIABLES).filter((name) => name !== undefined);

/** The name may hold slashes of its own. The settings' schema has checked the provider. */
export function splitModel(model: string): { provider: Provider; name: string } {
  const slash = model.indexOf("/");
  return { provider: model.slice(0, slash) as Provider, name: model.slice(slash + 1) };
}

/** The environment variable that holds this model's key, if it has one. */
export function keyVariable(settings: ModelSettings): string | undefined {
  return settings.apiKeyEnv ?? USUAL_VARIABLES[splitModel(settings.model).provider];
}
