import { existsSync } from "node:fs";
import { cp, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { stringify } from "yaml";
import { KNOWN_AGENTS, type KnownAgent } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import { pathsOf } from "../domain/harness.js";
import { PROGRAMS } from "../executors/index.js";
import { LEADING_AGENTS } from "../harness/detect.js";
import { PROMPT_FILE } from "../harness/layout.js";
import { isDirectory } from "../harness/listing.js";
import { loadFiles } from "../harness/survey.js";
import { findTestCommand, type TestCommand } from "../mining/test-command.js";
import type { Environment } from "../system/environment.js";
import { packagePath } from "../system/paths.js";
import { quote } from "../system/shell.js";
import { parseConfig } from "./config.js";
import { openFolder } from "./harnesses.js";
import { rolesFor } from "./init-models.js";

export type InitOptions = {
  model?: string | undefined;
  baseUrl?: string | undefined;
  /** By default, the program that the repository's files and the model both suit. */
  agent?: string | undefined;
  /** Relative to the configuration. Outside a repository, `./tasks` gets one example. */
  tasks?: string | undefined;
};

export type Initialized = {
  created: string[];
  /** What the folder held already. */
  found: { rules: string | undefined; skills: string[]; test: string | undefined };
  /** The commands to run next. */
  next: string[];
};

/** Writes a configuration, and beside it whatever it names that is missing. Overwrites nothing. */
export async function init(
  file: string,
  options: InitOptions,
  environment: Environment,
): Promise<Initialized> {
  const path = resolve(file);
  if (existsSync(path)) throw new InputError(`${path} exists already, and was left as it is.`);
  const directory = dirname(path);
  const own = await findHarness(directory, options.agent);
  const mines = options.tasks === undefined && existsSync(join(directory, ".git"));
  // Mined tasks hold copies of the code, which the repository's own tools should not come upon.
  const tasks = options.tasks ?? (mines ? `../${basename(directory)}-tasks` : "./tasks");
  const settings = {
    tasks,
    harness: own ? "." : "./harness",
    layout: own?.layout,
    ...(await rolesFor(options, own?.layout, environment)),
  };
  parseConfig(settings, directory, () => "init");

  await mkdir(directory, { recursive: true });
  await writeFile(path, `${stringify(settings)}${OPTIONAL_SETTINGS}`, { flag: "wx" });
  const created = [path];
  const copies = {
    "starter-harness": !own && "harness",
    "first-task": tasks === "./tasks" && !options.tasks && "tasks",
  };
  for (const [example, folder] of Object.entries(copies)) {
    if (!folder || existsSync(join(directory, folder))) continue;
    await cp(packagePath("examples", example), join(directory, folder), { recursive: true });
    created.push(join(directory, folder));
  }
  const test = await findTestCommand(directory);
  return {
    created,
    found: { rules: own?.rules, skills: own?.skills ?? [], test: test?.command },
    next: [...(mines ? [miningCommand(tasks, test)] : []), "pawl doctor", "pawl eval"],
  };
}

/** A repository's own `tools` or `notes.md` are no harness, so Pawl's layout is never assumed. */
async function findHarness(
  directory: string,
  agent: string | undefined,
): Promise<{ layout: KnownAgent; rules: string | undefined; skills: string[] } | undefined> {
  const hasOwnFiles = (name: KnownAgent): boolean =>
    PROGRAMS[name].layout.names.some(
      (own) => own !== PROMPT_FILE && existsSync(join(directory, own)),
    );
  const candidates = existsSync(join(directory, PROMPT_FILE)) ? LEADING_AGENTS : KNOWN_AGENTS;
  const used = candidates.find(hasOwnFiles) ?? "codex";
  const layout = KNOWN_AGENTS.find((name) => name === agent) ?? used;
  if (!(await isDirectory(directory))) return undefined;
  const { files } = await openFolder(directory, { agent: layout, layout });
  const { rules, skills } = loadFiles(files);
  if (pathsOf(files).length === 0 && !hasOwnFiles(used)) return undefined;
  return {
    layout,
    rules: rules.find(({ globs }) => !globs)?.path,
    skills: skills
      .filter(({ path }) => path.endsWith("/SKILL.md"))
      .map(({ path }) => dirname(path)),
  };
}

function miningCommand(tasks: string, test: TestCommand | undefined): string {
  const given = test?.isDefault ? "" : ` --test ${test ? quote(test.command) : "COMMAND"}`;
  return `pawl tasks mine . --to ${quote(tasks)}${given}`;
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
