import { execFile } from "node:child_process";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import type { Tools } from "../domain/mining.js";
import type { Environment } from "../system/environment.js";

/** What is on PATH is often a version manager's shim, so these are asked where they really are. */
const QUESTIONS: Record<string, { args: string[]; append?: string } | undefined> = {
  python3: { args: ["-I", "-c", "import sys; print(sys.base_prefix)"], append: "bin/python3" },
  go: { args: ["env", "GOROOT"], append: "bin/go" },
  rustc: { args: ["--print", "sysroot"], append: "bin/rustc" },
  node: { args: ["-p", "process.execPath"] },
};
const ANSWER_TIMEOUT_MS = 60_000;

/** Those of the programs that work in the user's shell, and that a sandbox can safely be shown. */
export async function findTools(programs: string[], environment: Environment): Promise<Tools> {
  const found = await Promise.all(
    programs.map(async (program) => {
      const path = await locate(program, environment).catch(() => undefined);
      if (!path) return [];
      const root = dirname(dirname(path));
      const home = environment.HOME ?? homedir();
      // A program in ~/bin has no directory of its own, and would bring the user's files along.
      if (join(home, ".local/").startsWith(join(root, "/"))) return [];
      return [[program, { root, release: `${path} ${(await stat(path)).size}` }] as const];
    }),
  );
  return Object.fromEntries(found.flat());
}

async function locate(program: string, environment: Environment): Promise<string> {
  const { JAVA_HOME, PATH = "" } = environment;
  if (program === "java" && JAVA_HOME) return realpath(join(JAVA_HOME, "bin/java"));
  const path = await which(program, { path: PATH });
  const question = QUESTIONS[program];
  if (!question) return realpath(path);
  // Not in the repository, whose files could choose what a shim runs.
  const options = { env: environment, cwd: "/", timeout: ANSWER_TIMEOUT_MS };
  const { stdout } = await promisify(execFile)(path, question.args, options);
  return realpath(join(stdout.trim(), question.append ?? ""));
}
