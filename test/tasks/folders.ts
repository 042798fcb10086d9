import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { FileTree } from "../../src/domain/files.js";

export type Files = Record<string, string | Buffer>;

/** A folder that lasts until the test ends. */
export function folderOf(files: Files): string {
  const root = mkdtempSync(join(tmpdir(), "pawl-tasks-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function textIn(tree: FileTree | undefined, path: string): string | undefined {
  const entry = tree?.find((candidate) => candidate.path === path);
  return entry?.kind === "file" ? entry.content.toString() : undefined;
}
