import { readFileSync, statSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../domain/errors.js";
import { type FileEntry, type FileTree, textFile } from "../domain/files.js";
import type { RejectedTask, Task, TaskFiles, TaskSettings } from "../domain/task.js";
import { checkTaskCount, MAX_SUITE_BYTES, megabytes } from "../domain/task-limits.js";
import { decodeText } from "../system/text.js";
import { cleanName } from "./fields.js";
import { findName, TaskFolder } from "./task-folder.js";
import { parseTaskToml, settingsOf, unsupportedFeatures } from "./task-toml.js";
import { type Listing, readListed, sortedByPath } from "./tree.js";
import { refuseFeatures, UnsupportedError } from "./unsupported.js";

const NOT_A_TASK = /^\.|^__MACOSX$|^__pycache__$/;
const COMPOSE_FILE = /^docker-compose\.ya?ml$/i;
const SHELL_SCRIPT = /\.(sh|bash)$/i;
/** Benchmarks mark their text with these, to find it in training data. Harbor hides them too. */
const CANARY_LINES = /^(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|$))+/i;

/** A usable task whose files are still unread. */
type Surveyed = { settings: TaskSettings; listings: Record<keyof TaskFiles, Listing> };

/** Reads a folder of Harbor tasks, or a single task's folder. */
export async function readHarborTasks(
  directory: string,
  needsTests = true,
): Promise<(Task | RejectedTask)[]> {
  const folders = await findTaskFolders(directory);
  const surveyed = await inTurn(folders, (folder) => surveyOrReject(folder, needsTests));
  const listings = surveyed.flatMap((task) =>
    "reason" in task ? [] : Object.values(task.listings),
  );
  if (listings.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_SUITE_BYTES) {
    throw new InputError(
      `${directory}: its tasks are over the limit of ${megabytes(MAX_SUITE_BYTES)} in all. Move large files into an image.`,
    );
  }
  return inTurn(surveyed, (task) => ("reason" in task ? task : readFiles(task)));
}

/** Small files are read several times faster by blocking calls. Other work runs between tasks. */
async function inTurn<T, R>(items: readonly T[], read: (item: T) => R): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) {
    results.push(read(item));
    await setImmediate();
  }
  return results;
}

async function findTaskFolders(directory: string): Promise<TaskFolder[]> {
  const root = new TaskFolder(directory);
  if (isTask(root)) return [root];

  const paths = root.children
    .filter(({ name }) => !NOT_A_TASK.test(name))
    .map(({ name }) => join(directory, name))
    .filter((path) => statSync(path).isDirectory());
  if (paths.length > 0) checkTaskCount(paths.length, directory);
  const folders = await inTurn(paths, (path) => new TaskFolder(path));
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

function surveyOrReject(folder: TaskFolder, needsTests: boolean): Surveyed | RejectedTask {
  try {
    return survey(folder, needsTests);
  } catch (error) {
    if (error instanceof UnsupportedError) return { id: idOf(folder), reason: error.message };
    throw error;
  }
}

function survey(folder: TaskFolder, needsTests: boolean): Surveyed {
  const toml = folder.text("task.toml");
  const config = parseTaskToml(toml.text, toml.path);
  refuseFeatures(unsupportedFeatures(config));

  const instruction = folder.text("instruction.md").text.replace(CANARY_LINES, "").trim();
  if (!instruction) throw new UnsupportedError("instruction.md is missing or empty");
  const tests = folder.listing("tests");
  if (!hasScript(tests, "test.sh") && needsTests)
    throw new UnsupportedError("it has no tests/test.sh");
  const solution = folder.listing("solution");
  const environment = folder.listing("environment");
  if (environment.entries.some(({ path }) => COMPOSE_FILE.test(path))) {
    refuseFeatures(["docker-compose"]);
  }
  const graded = [...tests.entries, ...solution.entries];
  if (graded.some(({ path }) => posix.basename(path) === ".harborignore")) {
    refuseFeatures([".harborignore"]);
  }

  const dockerfile = dockerfileIn(environment);
  const settings = { ...settingsOf(idOf(folder), config, dockerfile), instruction };
  const builtAlready = settings.environment.kind === "image" && dockerfile !== undefined;
  return {
    settings,
    listings: {
      environment: builtAlready ? emptied(environment) : environment,
      tests,
      solution: hasScript(solution, "solve.sh") ? solution : emptied(solution),
    },
  };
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

function dockerfileIn(environment: Listing): string | undefined {
  if (!hasScript(environment, "Dockerfile")) return undefined;
  const path = join(environment.directory, nameIn(environment, "Dockerfile") ?? "");
  return decodeText(readFileSync(path), path);
}

function readFiles({ settings, listings }: Surveyed): Task {
  const files = {
    environment: readRunnable(listings.environment, "Dockerfile", 0o644),
    tests: readRunnable(listings.tests, "test.sh", 0o755),
    solution: readRunnable(listings.solution, "solve.sh", 0o755),
  };
  return { ...settings, files };
}

/** Reads a tree so that its scripts run however they were saved. `main` gets its usual name. */
function readRunnable(listing: Listing, main: string, mode: number): FileTree {
  const saved = nameIn(listing, main);
  const entries = readListed(listing).map((entry) => {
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
