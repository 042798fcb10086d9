/** An agent that starts in a subfolder reads the rules above it too, and no task can be given those. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { HarnessFiles } from "../domain/harness.js";
import { Git } from "../system/git-objects.js";
import { readBytes } from "../system/text.js";
import { agentLayoutOf, MAX_HARNESS_MEGABYTES } from "./layout.js";
import type { Stray } from "./reader.js";
import { loadFiles } from "./survey.js";

const WHY =
  "it lies above the harness's folder; to include it, make the repository's top the harness";

/** Those files, and what the harness imports from there, in the folder or at a commit of its repository. */
export async function straysAbove(
  files: HarnessFiles,
  folder: string,
  commit: string | undefined,
): Promise<Stray[]> {
  const layout = agentLayoutOf(files);
  if (!layout) return [];
  const git = new Git(folder);
  const toTop = await git.text("rev-parse", "--show-cdup").catch(() => "");
  const parents = toTop
    .split("/")
    .slice(1)
    .map((_, index) => "../".repeat(index + 1));
  const paths = new Set([
    ...parents.flatMap((parent) =>
      layout.names.filter((name) => name.endsWith(".md")).map((name) => parent + name),
    ),
    ...loadFiles(files).imports.filter((path) => path.startsWith("../")),
  ]);
  const read = async (path: string): Promise<string | undefined> => {
    if (commit) return git.text("cat-file", "blob", `${commit}:${path}`).catch(() => undefined);
    const at = join(folder, path);
    return existsSync(at)
      ? String(await readBytes(at, MAX_HARNESS_MEGABYTES).catch(() => "")).trim()
      : undefined;
  };
  const strays: Stray[] = [];
  for (const path of paths) {
    const text = await read(path);
    if (text !== undefined)
      strays.push({ path, why: WHY, read: async (): Promise<string> => text });
  }
  return strays;
}
