import { z } from "zod";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Environment } from "../system/environment.js";
import { Endpoint } from "./endpoint.js";
import { parseJson } from "./json.js";
import { splitModel } from "./keys.js";
import { ModelError } from "./model.js";
import { addressOf, ROUTES } from "./routes.js";

/** The user is waiting, and can do without the list. */
const TIMEOUT_SECONDS = 3;

const googleModelSchema = z.object({
  name: z.string(),
  supportedGenerationMethods: z.array(z.string()).default(["generateContent"]),
});
const listSchema = z.union([
  z
    .object({ data: z.array(z.object({ id: z.string() })) })
    .transform(({ data }) => data.map(({ id }) => id)),
  z
    .object({ models: z.array(googleModelSchema) })
    .transform(({ models }) =>
      models
        .filter((model) => model.supportedGenerationMethods.includes("generateContent"))
        .map(({ name }) => name.replace(/^models\//, "")),
    ),
]);

/** The names that this model's server has, in its own order. None if it does not say. */
export async function listModels(
  settings: ModelSettings,
  environment: Environment,
): Promise<string[]> {
  const { provider } = splitModel(settings.model);
  const { listing } = ROUTES[provider];
  if (!listing) return [];
  const hurried = { ...settings, requestTimeoutSeconds: TIMEOUT_SECONDS };
  const endpoint = new Endpoint(addressOf(settings, listing), hurried, environment);
  const headers: Record<string, string> =
    provider === "anthropic" ? { "anthropic-version": "2023-06-01" } : {};
  try {
    const { bytes } = await endpoint.send({ method: "GET", headers });
    const names = listSchema.safeParse(parseJson(bytes.toString())).data ?? [];
    return names.map((name) => endpoint.shown("", name));
  } catch (error) {
    if (error instanceof ModelError) return [];
    throw error;
  }
}
