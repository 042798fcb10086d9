import { stat } from "node:fs/promises";
import { basename, join, posix, resolve } from "node:path";
import pLimit from "p-limit";
import { InputError } from "../domain/errors.js";
import { type FileEntry, type FileTree, textFile } from "../domain/files.js";
import type { RejectedTask, Task, TaskFiles, TaskSettings } from "../domain/task.js";
import { decodeText } from "../system/text.js";
import { cleanName } from "./fields.js";
import { checkTaskCount, MAX_SUITE_BYTES, megabytes } from "./limits.js";
import { findName, TaskFolder } from "./task-folder.js";
import { parseTaskToml, settingsOf, unsupportedFeatures } from "./task-toml.js";
import { type Listing, readListed, sortedByPath } from "./tree.js";
import { UnsupportedError } from "./unsupported.js";

const TASKS_AT_ONCE = 16;
const NOT_A_TASK = /^\.|^__MACOSX$|^__pycache__$/;
const COMPOSE_FILE = /^docker-compose\.ya?ml$/i;
const SHELL_SCRIPT = /\.(sh|bash)$/i;

/** A usable task whose files are still unread. */
type Surveyed = { settings: TaskSettings; listings: Record<keyof TaskFiles, Listing> };

/** Reads a folder of Harbor tasks, or a single task's folder. */
export async function readHarborTasks(directory: string): Promise<(Task | RejectedTask)[]> {
  const limit = pLimit(TASKS_AT_ONCE);
  try {
    const surveyed = await limit.map(await findTaskFolders(directory), surveyOrReject);
    const listings = surveyed.flatMap((task) =>
      "reason" in task ? [] : Object.values(task.listings),
    );
    if (listings.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_SUITE_BYTES) {
      throw new InputError(
        `${directory}: its tasks are over the limit of ${megabytes(MAX_SUITE_BYTES)} in all. Move large files into an image.`,
      );
    }
    return await limit.map(surveyed, async (task) => ("reason" in task ? task : readFiles(task)));
  } finally {
    limit.clearQueue();
  }
}

async function findTaskFolders(directory: string): Promise<TaskFolder[]> {
  const root = await TaskFolder.open(directory);
  if (isTask(root)) return [root];

  const limit = pLimit(TASKS_AT_ONCE);
  const visible = root.children.filter(({ name }) => !NOT_A_TASK.test(name));
  const found = await limit.map(visible, async (child) => {
    const path = join(directory, child.name);
    return (child.isSymbolicLink() ? await stat(path) : child).isDirectory() ? [path] : [];
  });
  const paths = found.flat();
  if (paths.length > 0) checkTaskCount(paths.length, directory);
  const folders = await limit.map(paths, (path) => TaskFolder.open(path));
  if (!folders.some((folder) => isTask(folder) || folder.has("tests"))) {
    throw new InputError(
      `${directory}: there are no tasks in it. Name a folder whose subfolders each hold instruction.md and tests/test.sh, or a file of rows.`,
    );
  }
  checkIdsDiffer(folders, directory);
  return folders;
}

function isTask(folder: TaskFolder): boolean {
  return folder.has("instruction.md") || folder.has("task.toml");
}

function idOf({ directory }: TaskFolder): string {
  return cleanName(basename(resolve(directory)));
}

function checkIdsDiffer(folders: readonly TaskFolder[], directory: string): void {
  const seen = new Set<string>();
  for (const id of folders.map(idOf)) {
    if (seen.has(id)) throw new InputError(`${directory}: two folders give the same id, "${id}"`);
    seen.add(id);
  }
}

async function surveyOrReject(folder: TaskFolder): Promise<Surveyed | RejectedTask> {
  try {
    return await survey(folder);
  } catch (error) {
    if (error instanceof UnsupportedError) return { id: idOf(folder), reason: error.message };
    throw error;
  }
}

async function survey(folder: TaskFolder): Promise<Surveyed> {
  const toml = await folder.text("task.toml");
  const config = parseTaskToml(toml.text, toml.path);
  refuseFeatures(unsupportedFeatures(config));

  const instruction = (await folder.text("instruction.md")).text.trim();
  if (!instruction) throw new UnsupportedError("instruction.md is missing or empty");
  const tests = await folder.listing("tests");
  if (!hasScript(tests, "test.sh")) throw new UnsupportedError("it has no tests/test.sh");
  const solution = await folder.listing("solution");
  const environment = await folder.listing("environment");
  if (environment.entries.some(({ path }) => COMPOSE_FILE.test(path))) {
    refuseFeatures(["docker-compose"]);
  }

  const hasDockerfile = hasScript(environment, "Dockerfile");
  const settings = { ...settingsOf(idOf(folder), config, hasDockerfile), instruction };
  const alreadyBuilt = hasDockerfile && settings.environment.kind === "image";
  return {
    settings,
    listings: {
      environment: alreadyBuilt ? emptied(environment) : environment,
      tests,
      solution: hasScript(solution, "solve.sh") ? solution : emptied(solution),
    },
  };
}

function refuseFeatures(features: readonly string[]): void {
  if (features.length === 0) return;
  throw new UnsupportedError(`it needs ${features.join(" and ")}, which Pawl does not support`);
}

function emptied(listing: Listing): Listing {
  return { ...listing, entries: [], bytes: 0 };
}

function nameIn({ entries, directory }: Listing, wanted: string): string | undefined {
  const names = entries.filter(({ kind }) => kind !== "directory").map(({ path }) => path);
  return findName(names, wanted, directory);
}

function hasScript(listing: Listing, wanted: string): boolean {
  const name = nameIn(listing, wanted);
  const entry = listing.entries.find(({ path }) => path === name);
  if (entry?.kind !== "symlink") return entry !== undefined;
  if (listing.entries.some(({ path }) => path === posix.normalize(entry.target))) return true;
  const folder = basename(listing.directory);
  throw new UnsupportedError(`${folder}/${name} is a link that does not lead into ${folder}/`);
}

async function readFiles({ settings, listings }: Surveyed): Promise<Task> {
  const files = {
    environment: await readRunnable(listings.environment, "Dockerfile", 0o644),
    tests: await readRunnable(listings.tests, "test.sh", 0o755),
    solution: await readRunnable(listings.solution, "solve.sh", 0o755),
  };
  return { ...settings, files };
}

/** Reads a tree so that its scripts run however they were saved. `main` gets its usual name. */
async function readRunnable(listing: Listing, main: string, mode: number): Promise<FileTree> {
  const saved = nameIn(listing, main);
  const entries = (await readListed(listing)).map((entry) => {
    if (entry.path !== saved) return runnable(entry);
    if (entry.kind !== "file") return { ...entry, path: main };
    return textFile(main, decodeText(entry.content, join(listing.directory, saved)), mode);
  });
  return sortedByPath(entries);
}

function runnable(entry: FileEntry): FileEntry {
  if (entry.kind !== "file" || !SHELL_SCRIPT.test(entry.path)) return entry;
  // A self-extracting installer is a script with a binary payload, which must stay as it is.
  if (entry.content.includes(0)) return { ...entry, mode: 0o755 };
  const script = entry.content.toString("latin1").replace(/^\xEF\xBB\xBF|\r(?=\n)/g, "");
  return { ...entry, mode: 0o755, content: Buffer.from(script, "latin1") };
}
