/** What a program sends its model for one repository, run directly and run by Pawl. */
import { cp, lstat, readdir, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import type { EpisodeDetail, Pawl } from "../../src/client/index.js";
import type { Environment } from "../../src/system/environment.js";
import { writeAnswerTasks } from "../cluster/answer-tasks.js";
import { type Agent, DIRECT, runDirectly } from "./direct.js";
import { type Call, startModel } from "./model.js";

export const KEY_VARIABLE = "SCRIPTED_KEY";
export const STALE = "An older version, which no model should read.";

const MAX_FILE_BYTES = 500_000;
/** What differs between any two sessions: ids, times and the installation's name. */
const SESSION_FIELDS = [
  "id",
  "metadata",
  "client_metadata",
  "prompt_cache_key",
  "seed",
  "internal_chat_message_metadata_passthrough",
];

export type BothWays = { direct: string[]; underPawl: string[]; episode: EpisodeDetail };

export type Trial = {
  pawl: Pawl;
  environment: Environment;
  scratch: string;
  agent: Agent;
  repository: string;
  calls?: Call[];
};

export async function runBothWays({
  pawl,
  environment,
  scratch,
  agent,
  repository,
  calls = [],
}: Trial): Promise<BothWays> {
  const model = await startModel(calls);
  const server = { baseUrl: model.baseUrl, apiKeyEnv: KEY_VARIABLE };
  const [tasks, checkout] = [join(scratch, "tasks"), join(scratch, "checkout")];
  try {
    await writeOlderTask(tasks, repository);
    const executor = { agent, model: DIRECT[agent].model, ...server };
    const run = await pawl.eval({
      tasks,
      harness: repository,
      layout: agent,
      executor,
      sandbox: "bubblewrap",
    });
    const { result, error } = await run.wait();
    const id = result?.episodes[0]?.id;
    if (!id) throw new Error(error);
    const underPawl = model.take().map(withoutSession);

    // A task has no git history, and a program tells its model of one.
    await cp(repository, checkout, {
      recursive: true,
      verbatimSymlinks: true,
      filter: (path) => basename(path) !== ".git",
    });
    await runDirectly({
      agent,
      repository: checkout,
      prompt: "Solve task-1.",
      server,
      environment,
    });
    return { direct: model.take().map(withoutSession), underPawl, episode: await pawl.episode(id) };
  } finally {
    model.close();
    for (const path of [tasks, checkout]) await rm(path, { recursive: true, force: true });
  }
}

/** A task on the same repository, in which every page and every agent's file is out of date. */
async function writeOlderTask(tasks: string, repository: string): Promise<void> {
  const files = join(await writeAnswerTasks(tasks, 1), "task-1/environment");
  const isKept = async (path: string): Promise<boolean> => {
    const stats = await lstat(path);
    const isContainer = /^(Dockerfile|(docker-)?compose\.ya?ml)$/i.test(basename(path));
    return (
      basename(path) !== ".git" &&
      !isContainer &&
      !stats.isSymbolicLink() &&
      stats.size < MAX_FILE_BYTES
    );
  };
  await rm(files, { recursive: true });
  await cp(repository, files, { recursive: true, filter: isKept });
  for (const path of await readdir(files, { recursive: true })) {
    const isStale =
      /\.md$|(^|\/)\.(claude|codex|agents|opencode|gemini)\/|\.mcp\.json$|opencode\.jsonc?$/.test(
        path,
      );
    if (isStale && (await lstat(join(files, path))).isFile())
      await writeFile(join(files, path), `${STALE}\n`);
  }
}

/** One field or one line of text to a line, so that two requests can be diffed. */
function withoutSession(request: string): string {
  const steady = JSON.parse(request, (key, value) =>
    SESSION_FIELDS.includes(key) ? undefined : value,
  );
  return JSON.stringify(steady, null, 1).replaceAll("\\n", "\n");
}
