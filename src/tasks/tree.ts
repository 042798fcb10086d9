import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { FileEntry } from "../domain/files.js";
import { MAX_TREE_BYTES, MAX_TREE_ENTRIES, megabytes } from "../domain/task-limits.js";
import { compareText } from "./order.js";
import { UnsupportedError } from "./unsupported.js";

type Listed = Exclude<FileEntry, { kind: "file" }> | { kind: "file"; path: string; mode: number };

/** A tree whose size is known, and whose files are still unread. */
export type Listing = { directory: string; entries: Listed[]; bytes: number };

/** Sorted by path, with modes of 644 or 755. Links are kept, and never followed. */
export function listTree(directory: string): Listing {
  const entries: Listed[] = [];
  let bytes = 0;
  const tooLarge = (limit: string): Error =>
    new UnsupportedError(`${directory} holds more than the limit of ${limit}`);

  const folders = [""];
  for (const folder of folders) {
    const children = readdirSync(join(directory, folder), { withFileTypes: true });
    if (entries.length + children.length > MAX_TREE_ENTRIES) {
      throw tooLarge(`${MAX_TREE_ENTRIES} files`);
    }
    for (const child of children) {
      const path = folder + child.name;
      const source = join(directory, path);
      if (child.isDirectory()) {
        entries.push({ kind: "directory", path, mode: 0o755 });
        folders.push(`${path}/`);
      } else if (child.isSymbolicLink()) {
        entries.push({ kind: "symlink", path, target: readlinkSync(source) });
      } else if (child.isFile()) {
        const { mode, size } = lstatSync(source);
        bytes += size;
        if (bytes > MAX_TREE_BYTES) throw tooLarge(megabytes(MAX_TREE_BYTES));
        entries.push({ kind: "file", path, mode: mode & 0o100 ? 0o755 : 0o644 });
      } else {
        throw new UnsupportedError(`${source} is not a file, a folder or a link`);
      }
    }
  }
  return { directory, entries: sortedByPath(entries), bytes };
}

export function readListed({ directory, entries }: Listing): FileEntry[] {
  return entries.map((entry) =>
    entry.kind === "file"
      ? { ...entry, content: readFileSync(join(directory, entry.path)) }
      : entry,
  );
}

export function sortedByPath<T extends { path: string }>(entries: readonly T[]): T[] {
  return entries.toSorted((a, b) => compareText(a.path, b.path));
}
