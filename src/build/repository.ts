import { posix } from "node:path";
import ignore from "ignore";
import type { FileEntry, FileTree } from "../domain/files.js";
import type { Changes } from "../grading/changes.js";
import { GitError, git, gitWithInput } from "../system/git.js";
import { Git, UNSAFE_PATH } from "../system/git-objects.js";

const IGNORE_FILE = ".gitignore";

export type NewCommit = { parent?: string; message: string; at: number; changes: Changes };

/** A build's side of the user's repository. It never touches a working tree or an index. */
export class Repository {
  private readonly git: Git;
  /** Keeps every commit alive, whatever the user does to the branch. */
  readonly ref: string;

  constructor(
    private readonly path: string,
    run: string,
  ) {
    this.git = new Git(path);
    this.ref = `refs/pawl-builds/${run}`;
  }

  async files(commit: string): Promise<FileEntry[]> {
    return this.git.read([...(await this.git.tree(commit)).values()]);
  }

  /** The same arguments give the same commit, so making it twice does no harm. */
  async commit(made: NewCommit): Promise<{ commit: string; changedFiles: string[] }> {
    const { parent, message, at } = made;
    const { written, deleted } = await this.committable(parent, made.changes);
    const stream = [
      `reset ${this.ref}\ncommit ${this.ref}\n`,
      `committer Pawl <pawl@invalid> ${Math.floor(at / 1000)} +0000\n`,
      ...data(message.replaceAll("\0", "")),
      parent ? `from ${parent}\n` : "",
      ...deleted.map((path) => `D ${quotePath(path)}\n`),
      ...written.flatMap((entry) => {
        if (entry.kind === "directory") return [];
        const mode = entry.kind === "symlink" ? 120000 : entry.mode & 0o100 ? 100755 : 100644;
        const content = entry.kind === "symlink" ? entry.target : entry.content;
        return [`M ${mode} inline ${quotePath(entry.path)}\n`, ...data(content)];
      }),
    ];
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    await gitWithInput(this.path, ["fast-import", "--quiet", "--force"], input);
    return {
      commit: await this.git.text("rev-parse", this.ref),
      changedFiles: [...written.map(({ path }) => path), ...deleted],
    };
  }

  /** Moves the branch forward, unless it is checked out or has other commits. Then it says why. */
  async moveBranch(branch: string, commit: string): Promise<string | undefined> {
    try {
      const others = await this.git.text("branch", "--list", "--no-merged", commit, "--", branch);
      if (others) return `${branch} has commits that the build did not make`;
      await git(this.path, "branch", "--force", "--", branch, commit);
      return undefined;
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      return error.message.replace(/^fatal: /, "");
    }
  }

  /** What `git add --all` would take: no ignored file, unless it is tracked already. */
  private async committable(parent: string | undefined, changes: Changes): Promise<Changes> {
    const tracked = parent ? await this.git.tree(parent) : new Map();
    const isRules = ({ path }: { path: string }): boolean => posix.basename(path) === IGNORE_FILE;
    const kept = [...tracked.values()].filter(
      (file) => isRules(file) && !changes.deleted.includes(file.path),
    );
    const isIgnored = ignoredBy([
      ...(await this.git.read(kept)),
      ...changes.written.filter(isRules),
    ]);
    return {
      deleted: changes.deleted.filter((path) => tracked.has(path)),
      written: changes.written.filter(
        ({ kind, path }) =>
          kind !== "directory" &&
          !UNSAFE_PATH.test(path) &&
          (tracked.has(path) || !isIgnored(path)),
      ),
    };
  }
}

/** Of two files at one path, the later counts. The rules nearest to a path decide. */
function ignoredBy(files: FileTree): (path: string) => boolean {
  const rules = new Map(
    files.map((entry) => [
      posix.dirname(entry.path),
      ignore({ ignorecase: false, allowRelativePaths: true }).add(
        entry.kind === "file" ? entry.content.toString() : "",
      ),
    ]),
  );
  return (path) => {
    for (let folder = posix.dirname(path); ; folder = posix.dirname(folder)) {
      const { ignored, unignored } = rules.get(folder)?.test(posix.relative(folder, path)) ?? {};
      if (ignored || unignored || folder === ".") return ignored ?? false;
    }
  };
}

function data(content: string | Buffer): (string | Buffer)[] {
  return [`data ${Buffer.byteLength(content)}\n`, content, "\n"];
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
