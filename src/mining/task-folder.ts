import { mkdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { stringify } from "smol-toml";
import type { FileTree } from "../domain/files.js";
import type { MiningSpec } from "../domain/mining.js";
import { addedLines, type Change, type Revision } from "./change.js";

/** At the top of `environment/`, these would be taken for the task's own container. */
export const CONTAINER_FILE = /^(Dockerfile|docker-compose\.ya?ml)$/i;

export function taskToml(
  { repository, timeout }: MiningSpec,
  change: Change,
  made: { dependencies: string; testCommand: string },
): string {
  return stringify({
    schema_version: "1.1",
    metadata: {
      language: change.ecosystem.language,
      repository: repository.name,
      family: `${repository.name}/${mainFile(change.sources)}`,
      commit: change.commit,
      created_at: change.date,
      test_command: made.testCommand,
    },
    environment: { pawl_dependencies: made.dependencies, env: change.ecosystem.variables },
    verifier: { timeout_sec: timeout },
  });
}

/**
 * The file that a commit changes most. Joining all commits that share any file would make one
 * family of nearly every history, and one family cannot be split.
 */
function mainFile(sources: readonly Revision[]): string | undefined {
  const size = (revision: Revision): number =>
    addedLines(revision).length +
    addedLines({ ...revision, before: revision.after, after: revision.before }).length;
  return sources.toSorted((a, b) => size(b) - size(a))[0]?.path;
}

/** Every folder is made before any link, so that nothing is ever written through one. */
export async function writeTree(directory: string, files: FileTree): Promise<void> {
  for (const folder of new Set(files.map(({ path }) => dirname(join(directory, path))))) {
    await mkdir(folder, { recursive: true });
  }
  for (const entry of files) {
    const path = join(directory, entry.path);
    if (entry.kind === "symlink") await symlink(entry.target, path);
    if (entry.kind === "file")
      await writeFile(path, entry.content, { mode: entry.mode, flag: "wx" });
  }
}
