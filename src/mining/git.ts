import { execFile } from "node:child_process";
import type { FileEntry } from "../domain/files.js";
import { MAX_TREE_BYTES, MAX_TREE_ENTRIES, megabytes } from "../tasks/limits.js";
import { Rejection } from "./rejection.js";

const TREE_LINE = /^(?<mode>\d+) blob (?<object>\w+) +(?<size>\w+)\t(?<path>.*)$/s;
const UNSAFE_PATH = /(^|\/)(\.\.?|\.git|)(\/|$)/i;

/** A file or a link of a commit. `object` is git's name for its content. */
export type GitFile = { path: string; mode: string; object: string; size: number };
export type GitTree = ReadonlyMap<string, GitFile>;

/** git ran, and refused. */
export class GitError extends Error {
  override readonly name = "GitError";
}

/**
 * Reads a repository's objects. Only plumbing is used, which runs no hook, filter or diff driver,
 * and unlike `git archive` does not leave out what `.gitattributes` marks as `export-ignore`.
 */
export class Git {
  constructor(private readonly directory: string) {}

  async text(...args: string[]): Promise<string> {
    return (await this.run(args)).toString().trim();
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
      if (size === "BAD") throw new Rejection(`this clone lacks the content of ${path}`);
      if (UNSAFE_PATH.test(path)) throw new Rejection(`it holds the unsafe path ${path}`);
      files.set(path, { path, mode, object, size: Number(size) });
    }
    return files;
  }

  async read(files: readonly GitFile[]): Promise<FileEntry[]> {
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    if (bytes > MAX_TREE_BYTES || files.length > MAX_TREE_ENTRIES) {
      throw new Rejection(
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
    // Inside a git hook, GIT_DIR and its like would point at another repository.
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)/.test(name)),
    );
    const options = { env, encoding: "buffer", maxBuffer: 2 * MAX_TREE_BYTES } as const;
    return new Promise((resolve, reject) => {
      const child = execFile("git", ["-C", this.directory, ...args], options, (error, out, err) => {
        if (!error) resolve(out);
        else reject(typeof error.code === "number" ? new GitError(err.toString().trim()) : error);
      });
      // If git ends before it has read its input, its exit status tells why.
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}
