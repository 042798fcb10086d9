import type { FileEntry } from "../domain/files.js";
import { MAX_TREE_BYTES, MAX_TREE_ENTRIES, megabytes } from "../domain/task-limits.js";
import { GitError, gitWithInput } from "./git.js";

const TREE_LINE = /^(?<mode>\d+) blob (?<object>\w+) +(?<size>\w+)\t(?<path>.*)$/s;
export const UNSAFE_PATH = /(^|\/)(\.\.?|\.git|)(\/|$)/i;

/** A file or a link of a commit. `object` is git's name for its content. */
export type GitFile = { path: string; mode: string; object: string; size: number };
export type GitTree = ReadonlyMap<string, GitFile>;

/**
 * Reads a repository's objects. Only plumbing is used, which runs no hook, filter or diff driver,
 * and unlike `git archive` does not leave out what `.gitattributes` marks as `export-ignore`.
 */
export class Git {
  constructor(private readonly directory: string) {}

  async text(...args: string[]): Promise<string> {
    return (await this.run(args)).toString().trim();
  }

  commitOf(ref: string): Promise<string> {
    return this.text("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
  }

  async describe(commit: string): Promise<{ parent?: string; date: string; message: string }> {
    const format = ["--format=%P%n%cI%n%B", "--encoding=UTF-8"];
    const output = await this.text("rev-list", "--max-count=1", ...format, commit);
    const [, parent, date = "", ...message] = output.split("\n");
    return { ...(parent && { parent }), date, message: message.join("\n") };
  }

  /** Submodules are left out. */
  async tree(commit: string): Promise<GitTree> {
    const listing = await this.run(["ls-tree", "-r", "-l", "-z", "--full-tree", commit]);
    const files = new Map<string, GitFile>();
    for (const line of listing.toString().split("\0")) {
      const { mode, object, size, path } = TREE_LINE.exec(line)?.groups ?? {};
      if (!mode || !object || !path) continue;
      if (UNSAFE_PATH.test(path)) throw new GitError(`it holds the unsafe path ${path}`);
      files.set(path, { path, mode, object, size: Number(size) });
    }
    return files;
  }

  async read(files: readonly GitFile[]): Promise<FileEntry[]> {
    // git lists the size of such a file as BAD.
    const lacking = files.find(({ size }) => Number.isNaN(size));
    if (lacking) throw new GitError(`this clone lacks the content of ${lacking.path}`);
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    if (bytes > MAX_TREE_BYTES || files.length > MAX_TREE_ENTRIES) {
      throw new GitError(
        `its files are over a task's limit of ${megabytes(MAX_TREE_BYTES)} or ${MAX_TREE_ENTRIES} entries`,
      );
    }
    const names = files.map(({ object }) => `${object}\n`).join("");
    const output = await this.run(["cat-file", "--batch"], names);
    let offset = 0;
    return files.map(({ path, mode, size }): FileEntry => {
      const start = output.indexOf("\n", offset) + 1;
      const content = output.subarray(start, start + size);
      offset = start + size + 1;
      if (mode === "120000") return { kind: "symlink", path, target: content.toString() };
      return { kind: "file", path, content, mode: mode === "100755" ? 0o755 : 0o644 };
    });
  }

  private run(args: readonly string[], input = ""): Promise<Buffer> {
    return gitWithInput(this.directory, args, input);
  }
}
