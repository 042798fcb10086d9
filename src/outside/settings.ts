import type { OutsideAgent } from "../domain/agent-settings.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { adapterFor } from "../executors/index.js";
import type { Provider } from "../models/keys.js";
import { defaultOutputLimit, LOCAL_OUTPUT_TOKENS } from "../models/limits.js";
import { type Api, apisOf } from "../models/routes.js";

/** Who else serves the API of each maker whose program Pawl can run. */
const OTHER_SERVERS: Partial<Record<Api, string>> = {
  messages: ", or Claude on bedrock, vertex or openrouter",
  responses: ", azure/NAME or openrouter/NAME",
  gemini: ", or Gemini on vertex",
};

/** Why this agent cannot work with these settings, if it cannot. */
export function settingsObjection(
  settings: ModelSettings,
  agent: OutsideAgent,
): string | undefined {
  const { title, provider } = adapterFor(agent);
  const served = apisOf(settings.model);
  if (provider && !served.includes(apiOf(provider))) {
    return `executor.model: ${title} speaks only the API of ${provider}, so the model must be ${provider}/NAME${OTHER_SERVERS[apiOf(provider)] ?? ""}. For another server with that API, also set baseUrl.`;
  }
  if (served[0] === "converse") {
    return "executor.model: of Bedrock's models, only Claude can serve an agent other than builtin.";
  }
  const changed = changedLoopSetting(settings);
  return (
    changed &&
    `executor.${changed} applies only to the builtin agent. To override a field of this agent's requests, use extraBody.`
  );
}

function apiOf(provider: Provider): Api {
  return apisOf(`${provider}/`)[0];
}

/** These shape the requests of Pawl's own loop. An outside agent writes its requests itself. */
function changedLoopSetting(settings: ModelSettings): string | undefined {
  if (settings.toolCalls !== "native") return "toolCalls";
  if (settings.temperature !== undefined) return "temperature";
  const defaults = [undefined, LOCAL_OUTPUT_TOKENS, defaultOutputLimit(settings)];
  return defaults.includes(settings.maxOutputTokens) ? undefined : "maxOutputTokens";
}
