import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../domain/errors.js";
import { type FileTree, textFile } from "../domain/files.js";
import type { MinedCommit, MiningSpec } from "../domain/mining.js";
import { TaskBench } from "../grading/task-bench.js";
import { REQUIRED_TESTS } from "../grading/verifier.js";
import { readInstallation } from "../sandbox/dependencies.js";
import { TooLargeError, UnusableTaskError } from "../sandbox/sandbox.js";
import { GitError } from "../system/git.js";
import { Git } from "../system/git-objects.js";
import { loadTasks } from "../tasks/load.js";
import { type Change, readChange } from "./change.js";
import { packageLinks } from "./installed-files.js";
import { Installer, type Means } from "./installer.js";
import { statementOf, writeInstruction } from "./instruction.js";
import { interfacesOf } from "./interface.js";
import { Rejection } from "./rejection.js";
import { solutionFiles, testCommandOf, testFiles, under } from "./scripts.js";
import { withStaging } from "./staging.js";
import { CONTAINER_FILE, taskToml, writeTree } from "./task-folder.js";
import { type Trial, tryTask } from "./trial.js";

const SHORT_COMMIT = 10;
const FAULTS_OF_A_COMMIT = [Rejection, GitError, InputError, UnusableTaskError, TooLargeError];

/** Turns a repository's commits into task folders. Mining a commit twice does no harm. */
export class Miner {
  private readonly git: Git;
  private readonly installer: Installer;

  constructor(private readonly spec: MiningSpec) {
    this.git = new Git(spec.repository.gitDirectory);
    this.installer = new Installer(spec, this.git);
  }

  async mine(commit: string, means: Means): Promise<MinedCommit> {
    const name = this.spec.repository.name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-/, "");
    const id = `${name}-${commit.slice(0, SHORT_COMMIT)}`;
    try {
      await this.makeTask(id, await readChange(this.git, commit), means);
      return { id };
    } catch (error) {
      if (!FAULTS_OF_A_COMMIT.some((fault) => error instanceof fault)) throw error;
      return { id, reason: (error as Error).message };
    }
  }

  private async makeTask(id: string, change: Change, means: Means): Promise<void> {
    const { to, test, repeats } = this.spec;
    const statement = statementOf(change);
    const testCommand = testCommandOf(change, test);
    const dependencies = await this.installer.ensure(change, means);
    const toml = taskToml(this.spec, change, { dependencies, testCommand });
    if (await isMinedAlready(join(to, id), toml)) return;

    const packages = await packageLinks(readInstallation(dependencies).directory);
    const environment = await this.environmentOf(change, packages);
    await withStaging(to, async (staging) => {
      const folder = join(staging, id);
      await writeTree(folder, [
        textFile("task.toml", toml),
        textFile("instruction.md", statement),
        ...under("environment", environment),
        ...under("tests", testFiles(change, testCommand, packages)),
        ...under("solution", solutionFiles(change)),
      ]).catch(blameClash);
      const { required, failure } = await tryFolder(folder, means, repeats);
      const instruction = writeInstruction({
        statement,
        failure,
        testCommand,
        interfaces: interfacesOf(change, codeIn(environment, change)),
        testFiles: change.tests.map(({ path }) => path),
      });
      await writeFile(join(folder, "instruction.md"), instruction);
      if (required.length > 0) {
        await writeFile(join(folder, "tests", REQUIRED_TESTS), JSON.stringify(required, null, 2));
      }
      await rename(folder, join(to, id));
    });
  }

  private async environmentOf({ start }: Change, packages: FileTree): Promise<FileTree> {
    const installed = (path: string): boolean =>
      packages.length > 0 && /(^|\/)node_modules\//.test(path);
    const kept = start.filter(({ path }) => !CONTAINER_FILE.test(path) && !installed(path));
    return [...(await this.git.read(kept)), ...packages];
  }
}

/** A folder that exists is never written to, as the user may have improved its instruction. */
async function isMinedAlready(folder: string, toml: string): Promise<boolean> {
  if (!existsSync(folder)) return false;
  if ((await readFile(join(folder, "task.toml"), "utf8").catch(() => "")) === toml) return true;
  throw new Rejection(`${folder} exists with other settings; remove it to mine the commit again`);
}

/** The folder is tried as any run will read it. */
async function tryFolder(folder: string, means: Means, repeats: number): Promise<Trial> {
  const { tasks, rejected } = await loadTasks(folder);
  if (!tasks[0]) throw new Rejection(rejected[0]?.reason);
  return tryTask(new TaskBench(tasks[0], means), repeats);
}

function codeIn(files: FileTree, { ecosystem }: Change): string[] {
  return files.flatMap((entry) =>
    entry.kind === "file" && ecosystem.source.test(entry.path) ? entry.content.toString() : [],
  );
}

function blameClash(error: NodeJS.ErrnoException): never {
  if (!["EEXIST", "ENOTDIR", "ENAMETOOLONG"].includes(error.code ?? "")) throw error;
  throw new Rejection(`its files cannot be written to a folder (${error.message})`);
}
