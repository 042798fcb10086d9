import { execFile } from "node:child_process";

const MAX_OUTPUT_BYTES = 2 ** 29;

/** git ran and refused, or a commit holds what Pawl cannot use. */
export class GitError extends Error {
  override readonly name = "GitError";
}

export function git(folder: string, ...args: string[]): Promise<Buffer> {
  return gitWithInput(folder, args, "");
}

export function gitWithInput(
  folder: string,
  args: readonly string[],
  input: string | Buffer,
): Promise<Buffer> {
  // Inside a git hook, GIT_DIR and its like would point at another repository.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG|EXEC_PATH)/.test(name)),
  );
  const options = { env, encoding: "buffer", maxBuffer: MAX_OUTPUT_BYTES } as const;
  return new Promise((resolve, reject) => {
    const child = execFile("git", ["-C", folder, ...args], options, (error, out, err) => {
      if (!error) resolve(out);
      else reject(typeof error.code === "number" ? new GitError(err.toString().trim()) : error);
    });
    // If git ends before it has read its input, its exit status tells why.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** git's lines on those of the paths that are changed or untracked. Empty if none is. */
export async function uncommitted(folder: string, paths: readonly string[]): Promise<string> {
  if (paths.length === 0) return "";
  const options = ["--porcelain", "--untracked-files=all", "--"];
  return (await git(folder, "--literal-pathspecs", "status", ...options, ...paths))
    .toString()
    .trimEnd();
}
