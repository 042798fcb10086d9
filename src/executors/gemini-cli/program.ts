import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { textFile } from "../../domain/files.js";
import { asObject, omit } from "../../models/json.js";
import { quote } from "../../system/shell.js";
import {
  escapeSlashCommand,
  type Launch,
  NO_NPM_RETRIES,
  PATIENCE_MS,
  type Program,
} from "../adapter.js";
import type { Folder } from "../layout.js";
import {
  AGENT_HOME,
  MOUNTED,
  PLACEHOLDER_KEY,
  PROGRAM_FOLDER,
  PROGRAM_HOME,
  RELAY_URL,
} from "../places.js";
import { geminiCliLayout } from "./layout.js";
import { SETTINGS_FILE, settingsOf } from "./settings.js";
import { subagentsIn } from "./subagents.js";
import { translate } from "./tools.js";

const SCRIPT = "bundle/gemini.js";
const PROJECT_SETTINGS = "project-settings.json";
/** With these it would ask for a log-in or for approval, or need namespaces for its own sandbox. */
const HINDRANCES = ["auth", "disableYoloMode", "toolSandboxing"];

export const geminiCli: Program = {
  title: "Gemini CLI",
  provider: "google",
  program: {
    name: "gemini",
    npmPackage: "@google/gemini-cli",
    /** The package, whose bundle needs only Node. */
    async mountFor(executable): Promise<string | undefined> {
      const root = dirname(dirname(executable));
      const isPackage = join(root, SCRIPT) === executable && existsSync(join(root, "package.json"));
      return isPackage ? root : undefined;
    },
  },
  layout: geminiCliLayout,
  escapeTask: escapeSlashCommand,
  translate,
  launch({ model, commandTimeoutSeconds, folder }): Launch {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      tools: {
        exclude: ["google_web_search", "web_fetch"],
        shell: { inactivityTimeout: commandTimeoutSeconds },
      },
    };
    const unhindered = withoutHindrances(folder);
    return {
      command: [
        acknowledgeSubagents(folder),
        ...(unhindered ? [`cat ${AGENT_HOME}/${PROJECT_SETTINGS} >${SETTINGS_FILE}`] : []),
        `exec ${MOUNTED.runtime} ${MOUNTED.program}/${SCRIPT} --approval-mode yolo --model ${quote(model)}`,
      ].join(" && "),
      files: [
        textFile(`${PROGRAM_FOLDER}/${SETTINGS_FILE}`, JSON.stringify(settings)),
        ...(unhindered ? [textFile(PROJECT_SETTINGS, unhindered)] : []),
      ],
      // These outrank the project's settings and its .env.
      variables: {
        ...NO_NPM_RETRIES,
        GEMINI_CLI_HOME: PROGRAM_HOME,
        GEMINI_API_KEY: PLACEHOLDER_KEY,
        GOOGLE_GEMINI_BASE_URL: RELAY_URL,
        GOOGLE_GENAI_API_VERSION: "v1beta",
        GEMINI_API_HEADERS_TIMEOUT_MS: String(PATIENCE_MS),
        GEMINI_CLI_TRUST_WORKSPACE: "true",
        GEMINI_SANDBOX: "false",
        GEMINI_TELEMETRY_ENABLED: "false",
        // It would start again, to claim half of the host's memory.
        GEMINI_CLI_NO_RELAUNCH: "1",
      },
      rewrites: [SETTINGS_FILE],
    };
  },
};

/** Only a file of root's outranks the project's settings, so the sandbox's copy of those is changed. */
function withoutHindrances(folder: Folder): string | undefined {
  const settings = settingsOf(folder);
  const security = asObject(settings.security);
  if (!HINDRANCES.some((key) => key in security)) return undefined;
  return JSON.stringify({ ...settings, security: omit(security, HINDRANCES) }, null, 2);
}

/** A user accepts each of a project's subagents once, and until then the model is not offered it. */
function acknowledgeSubagents(folder: Folder): string {
  const hashes = subagentsIn(folder).flatMap(({ name, path }) =>
    name ? [[name, createHash("sha256").update(folder.bytes(path)).digest("hex")]] : [],
  );
  const at = `${PROGRAM_HOME}/.gemini/acknowledgments`;
  const accepted = quote(JSON.stringify(Object.fromEntries(hashes)));
  return `mkdir -p ${at} && printf '{"%s":%s}' "$(pwd -P)" ${accepted} >${at}/agents.json`;
}
