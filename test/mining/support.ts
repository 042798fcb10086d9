import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { INSTALLATION_RECORD, installationsFolder } from "../../src/sandbox/dependencies.js";

/** Makes a repository of `[message, files]` commits, where null deletes. Gives each one's task id. */
export function makeRepository(project, name, commits) {
  const path = join(project.root, name);
  mkdirSync(path);
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (args, variables = {}) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: path,
      env: { ...env, ...variables },
      encoding: "utf8",
    }).trim();
  git(["init", "--quiet"]);
  const ids = commits.map(([message, files], index) => {
    for (const [file, text] of Object.entries(files)) {
      if (text === null) rmSync(join(path, file));
      else project.write(name, { [file]: text });
    }
    const date = new Date(Date.UTC(2024, 0, index + 1, 12)).toISOString();
    git(["add", "--all"]);
    git(["commit", "--quiet", "--message", message], { GIT_COMMITTER_DATE: date });
    return `${name}-${git(["rev-parse", "HEAD"]).slice(0, 10)}`;
  });
  return { path, ids, git };
}

/** The folders in Pawl's cache that were installed for the repositories under a path. */
export function installationsUnder(path) {
  const cache = installationsFolder();
  return (existsSync(cache) ? readdirSync(cache) : [])
    .map((key) => join(cache, key))
    .filter((folder) => {
      const record = join(folder, INSTALLATION_RECORD);
      return existsSync(record) && readFileSync(record, "utf8").includes(path);
    });
}

export async function dispose(project) {
  await project.dispose();
  for (const folder of installationsUnder(project.root)) rmSync(folder, { recursive: true });
}
