import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A git repository in a folder of the project. Files that begin with `#!` are executable. */
export function createRepository(project, name) {
  const folder = project.write(name, { ".gitignore": "*.local.*\n" });
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.invalid", ...args], {
      cwd: folder,
    }).toString();
  const write = (files) => {
    project.write(name, files);
    for (const [path, content] of Object.entries(files))
      if (String(content).startsWith("#!")) chmodSync(join(folder, path), 0o755);
  };
  git("init", "-q");
  return {
    folder,
    git,
    write,
    read: (path) => readFileSync(join(folder, path), "utf8"),
    commit(tag, files = {}) {
      write(files);
      git("add", "-A");
      git("commit", "-qm", "Edit", "--allow-empty");
      if (tag) git("tag", tag);
    },
  };
}
