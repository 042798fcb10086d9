/** One link of a chain of checkpoints: what changed since the one before. */

import { posix } from "node:path";
import { z } from "zod";
import type { Difference, Listed } from "./listing.js";
import { shellStateSchema } from "./shell/shell-state.js";

/** A file's headers in the archive, and its line in the layer. */
const ENTRY_BYTES = 2048;

const fileSchema = z.object({
  path: z.string(),
  type: z.string(),
  bytes: z.number(),
  modified: z.string().regex(/^-?[\d.]+$/),
});
export type LayerFile = z.infer<typeof fileSchema>;

/** Paths are spelled as in a listing. */
export const layerSchema = z.object({
  parent: z.string().optional(),
  /** Removed before the archive is unpacked. */
  removed: z.array(z.string()),
  files: z.array(fileSchema),
  /** The hashes of the pieces of a tar that holds `files`, and its length. */
  archive: z.array(z.string()),
  bytes: z.number(),
  /** Changed, but too large or unreadable. */
  leftOut: z.array(fileSchema),
  shell: shellStateSchema,
});
export type Layer = z.infer<typeof layerSchema>;

export type LayerPlan = Pick<Layer, "removed" | "files" | "leftOut">;

/** What to store of a difference. When not all fits in `room`, the largest files are left out. */
export function planLayer({ before, after }: Difference, room: number, isRoot: boolean): LayerPlan {
  const isClosed = ({ type, mode }: Listed): boolean => {
    const needed = type === "d" ? 0o500 : 0o400;
    return !isRoot && (mode & needed) !== needed;
  };
  // A socket belongs to its process, and tar cannot hold one.
  const changed = [...after.values()].filter(({ type }) => type !== "s");
  const closed = new Set(changed.filter(isClosed).map(({ path }) => path));
  const left = new Set(closed);
  let used = 0;
  const cost = ({ type, bytes }: Listed): number => ENTRY_BYTES + (type === "f" ? bytes : 0);
  for (const entry of changed.toSorted((a, b) => cost(a) - cost(b))) {
    used += cost(entry);
    if (used > room) left.add(entry.path);
  }

  const gone = [...before.values()].filter(({ path, type, links, inode }) => {
    const now = after.get(path);
    // Written in place, a file would change its other names too.
    return now?.type !== type || (type === "f" && links > 1 && now.inode !== inode);
  });
  const covered = new Set([...gone.map(({ path }) => path), ...closed]);
  const describe = ({ path, type, bytes, modified }: Listed): LayerFile => ({
    path,
    type,
    bytes,
    modified,
  });
  return {
    removed: gone.map(({ path }) => path).filter((path) => !covered.has(posix.dirname(path))),
    files: changed.filter(({ path }) => !left.has(path)).map(describe),
    leftOut: changed.filter(({ path }) => left.has(path)).map(describe),
  };
}

/** Each path that a chain wrote and did not remove, with the layer that holds it, if one does. */
export function filesOf(chain: readonly Layer[]): Map<string, LayerFile & { layer?: Layer }> {
  const files = new Map<string, LayerFile & { layer?: Layer }>();
  const removedLater = new Set<string>();
  const isRemoved = (path: string): boolean =>
    removedLater.has(path) || (path !== "/" && isRemoved(posix.dirname(path)));
  for (const layer of chain.toReversed()) {
    for (const file of [...layer.files.map((held) => ({ ...held, layer })), ...layer.leftOut]) {
      if (!files.has(file.path) && !isRemoved(file.path)) files.set(file.path, file);
    }
    for (const path of layer.removed) removedLater.add(path);
  }
  return files;
}

export function foldersOf({ files }: Layer): string[] {
  return files.filter(({ type }) => type === "d").map(({ path }) => path);
}
