import type { OutsideAgent } from "../domain/agent-settings.js";
import { type ModelSettings, modelSettingsSchema } from "../domain/model-settings.js";
import { splitModel } from "../models/keys.js";
import { adapterFor } from "./agents/index.js";

/** These shape the requests of Pawl's own loop. An outside agent writes its requests itself. */
const LOOP_SETTINGS = ["toolCalls", "temperature", "maxOutputTokens"] as const;

/** Why this agent cannot work with these settings, if it cannot. */
export function settingsObjection(
  settings: ModelSettings,
  agent: OutsideAgent,
): string | undefined {
  const { title, provider } = adapterFor(agent);
  if (provider && splitModel(settings.model).provider !== provider) {
    return `executor.model: ${title} speaks only the API of ${provider}, so the model must be ${provider}/NAME. For another server with that API, also set baseUrl.`;
  }
  const defaults = modelSettingsSchema.parse({ model: settings.model });
  const changed = LOOP_SETTINGS.find((name) => settings[name] !== defaults[name]);
  return (
    changed &&
    `executor.${changed} applies only to the builtin agent. To override a field of this agent's requests, use extraBody.`
  );
}
