import { existsSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { InputError } from "../domain/errors.js";
import { packagePath } from "../system/paths.js";
import { parseConfig } from "./config.js";

export type InitOptions = {
  model?: string | undefined;
  baseUrl?: string | undefined;
  /** Relative to the configuration. Without it, `./tasks` gets one example if it is missing. */
  tasks?: string | undefined;
};

const LOCAL_MODEL = "openai-compatible/qwen3-coder";
const LOCAL_SERVER = "http://127.0.0.1:8000/v1";

/** Writes a configuration, and beside it whatever it names that is missing. Overwrites nothing. */
export async function init(file: string, options: InitOptions): Promise<{ created: string[] }> {
  const path = resolve(file);
  if (existsSync(path)) throw new InputError(`${path} exists already, and was left as it is.`);
  const directory = dirname(path);
  const { model = LOCAL_MODEL, tasks = "./tasks" } = options;
  const baseUrl =
    options.baseUrl ?? (model.startsWith("openai-compatible/") ? LOCAL_SERVER : undefined);
  const role = { model, baseUrl };
  const settings = { tasks, harness: "./harness", executor: role, optimizer: { ...role } };
  parseConfig(settings, directory, () => "init");

  await mkdir(directory, { recursive: true });
  await writeFile(path, `${stringify(settings)}${OPTIONAL_SETTINGS}`, { flag: "wx" });
  const created = [path];
  const [harness, examples] = [join(directory, "harness"), join(directory, "tasks")];
  if (!existsSync(harness)) {
    await cp(packagePath("examples", "starter-harness"), harness, { recursive: true });
    created.push(harness);
  }
  if (options.tasks === undefined && !existsSync(examples)) {
    await cp(packagePath("examples", "first-task"), examples, { recursive: true });
    created.push(examples);
  }
  return { created };
}

const OPTIONAL_SETTINGS = `
# Under executor and optimizer:
#   apiKeyEnv: MY_KEY     the name of the variable that holds the key
#   toolCalls: text       for a model without native tool calls

rounds: 6
concurrency: 8
# The run pauses when it reaches a budget, and \`pawl resume\` can raise it.
budget: { episodes: 2000, tokens: 200000000 }
`;
