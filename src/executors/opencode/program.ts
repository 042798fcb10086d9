import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { textFile } from "../../domain/files.js";
import type { Api } from "../../models/routes.js";
import { packagePath } from "../../system/paths.js";
import { quote } from "../../system/shell.js";
import type { Launch, Program } from "../adapter.js";
import { isNative, platformPackage } from "../native.js";
import { AGENT_HOME, MOUNTED, PLACEHOLDER_KEY, RELAY_URL, REPORT_HEADER } from "../places.js";
import { opencodeLayout } from "./layout.js";
import { findRipgrep, installRipgrep } from "./ripgrep.js";
import { OFFLINE, translate } from "./tools.js";

const SUPPORT = "/pawl/opencode";
const PLUGIN = `${SUPPORT}/plugin.js`;
const HELPER = `${SUPPORT}/modules/@opencode-ai/plugin`;
const SETTINGS_FILE = "opencode.json";

/** After the image's own, which the task's commands expect to find. */
export const SEARCH_PATHS = `export PATH=$PATH:${SUPPORT}/bin NODE_PATH=\${NODE_PATH:+$NODE_PATH:}${SUPPORT}/modules`;

type Client = { id: string; npm: string; path: string };

/** Under a maker's own id, OpenCode knows each model's limits and options. */
const CLIENTS: Partial<Record<Api, Client>> = {
  messages: { id: "anthropic", npm: "@ai-sdk/anthropic", path: "v1" },
  responses: { id: "openai", npm: "@ai-sdk/openai", path: "v1" },
  gemini: { id: "google", npm: "@ai-sdk/google", path: "v1beta" },
};
const CHAT_CLIENT: Client = { id: "pawl", npm: "@ai-sdk/openai-compatible", path: "v1" };

export const opencode: Program = {
  title: "OpenCode",
  program: {
    name: "opencode",
    npmPackage: "opencode-ai",
    async mountFor(executable): Promise<string | undefined> {
      await installRipgrep();
      if (await isNative(executable)) return executable;
      const folder = platformPackage("opencode", executable);
      return folder && join(folder, "bin", "opencode");
    },
  },
  layout: opencodeLayout,
  mounts: () => ({
    [`${SUPPORT}/bin/rg`]: findRipgrep(),
    [PLUGIN]: packagePath("dist/src/executors/opencode/plugin.js"),
    [`${HELPER}/index.js`]: packagePath("dist/src/executors/opencode/tool-helper.js"),
    [`${HELPER}/tool.js`]: packagePath("dist/src/executors/opencode/tool-helper.js"),
    [`${HELPER}/node_modules/zod`]: dirname(
      createRequire(import.meta.url).resolve("zod/package.json"),
    ),
  }),
  translate,
  replay: { prelude: SEARCH_PATHS },
  launch({ model, api, commandTimeoutSeconds }): Launch {
    const { id, npm, path } = CLIENTS[api] ?? CHAT_CLIENT;
    const baseURL = `${RELAY_URL}/${path}`;
    const patience = { timeout: false, headerTimeout: false, chunkTimeout: false };
    // These outrank the project's settings.
    const settings = {
      enabled_providers: [id],
      disabled_providers: [],
      provider: {
        [id]: {
          npm,
          options: { baseURL, apiKey: PLACEHOLDER_KEY, ...patience },
          models: { [model]: { provider: { npm } } },
          whitelist: [model],
          blacklist: [],
        },
      },
      small_model: `${id}/${model}`,
      permission: { webfetch: "deny", websearch: "deny" },
      share: "disabled",
      snapshot: false,
    };
    // This is read before them, so that Pawl's plugin sees a call even if a later one throws.
    const first = { plugin: [[`file://${PLUGIN}`, { header: REPORT_HEADER }]] };
    return {
      // Without a title, it pays the model for one.
      command: `${SEARCH_PATHS}; exec ${MOUNTED.program} run --auto --title Task --model ${quote(`${id}/${model}`)}`,
      files: [textFile(SETTINGS_FILE, JSON.stringify(first))],
      variables: {
        ...OFFLINE,
        OPENCODE_CONFIG: `${AGENT_HOME}/${SETTINGS_FILE}`,
        OPENCODE_CONFIG_CONTENT: JSON.stringify(settings),
        OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(
          Math.ceil(commandTimeoutSeconds * 1000),
        ),
      },
      // It adds a .gitignore to its folder, `$schema` to its settings, and an id to the repository.
      rewrites: [".opencode", "opencode.json", "opencode.jsonc", ".git/opencode"],
    };
  },
};
