import { basename, resolve } from "node:path";
import which from "which";
import { InputError } from "../domain/errors.js";
import type { MiningSpec } from "../domain/mining.js";
import { GitError } from "../system/git.js";
import { Git } from "../system/git-objects.js";

const MAX_COMMITS = 20_000;
const DATE = /^\d{4}-\d\d-\d\d$/;
const REMOTE = /^[a-z+]+:\/\/|^[\w.-]+@[\w.-]+:/;

export type Range = { ref?: string | undefined; since?: string | undefined };

export async function findRepository(path: string): Promise<MiningSpec["repository"]> {
  if (REMOTE.test(path)) throw new InputError("Pawl reads a local repository. Clone it first.");
  if (!(await which("git", { nothrow: true }))) throw new InputError("This needs git on PATH.");
  const git = new Git(resolve(path));
  const common = await git
    .text("rev-parse", "--git-common-dir")
    .catch(explain((cause) => `${path}: git cannot read it (${cause})`));
  const gitDirectory = resolve(path, common);
  const bare = (await git.text("rev-parse", "--is-inside-work-tree")) === "false";
  const root = bare ? gitDirectory : await git.text("rev-parse", "--show-toplevel");
  return { name: basename(root.replace(/\/?\.git$/, "")), path: root, gitDirectory };
}

/** Newest first. A merge is no piece of work of its own, so its commits stand for it. */
export async function listCommits(path: string, { ref = "HEAD", since }: Range): Promise<string[]> {
  const git = new Git(path);
  const commitOf = (name: string, problem: string): Promise<string> =>
    git.commitOf(name).catch(explain(() => `${path}: ${problem}`));
  const range = [await commitOf(ref, `it has no commit named "${ref}"`)];
  // git itself takes any text for a date, and a misspelt tag for the present moment.
  if (since !== undefined && DATE.test(since) && Date.parse(since) >= 0) {
    range.push(`--since=${since}T00:00:00Z`);
  } else if (since !== undefined) {
    const problem = `--since "${since}" is neither a date such as 2024-01-31 nor a commit`;
    range.push(`^${await commitOf(since, problem)}`);
  }
  const listed = await git.text("rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, ...range);
  if (!listed) throw new InputError(`${path}: ${ref} has no commit since ${since}`);
  return listed.split("\n");
}

function explain(message: (cause: string) => string): (error: unknown) => never {
  return (error): never => {
    throw error instanceof GitError ? new InputError(message(error.message)) : error;
  };
}
