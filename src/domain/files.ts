import { z } from "zod";

/** A path in a configuration. */
export const pathSchema = z
  .string()
  .min(1)
  .refine((path) => !path.includes("\\"), "write paths with forward slashes");

/** One member of a directory tree. `path` is relative, with forward slashes. */
export type FileEntry =
  | { kind: "file"; path: string; mode: number; content: Buffer }
  | { kind: "directory"; path: string; mode: number }
  | { kind: "symlink"; path: string; target: string };

export type FileTree = readonly FileEntry[];

export function textFile(path: string, text: string, mode = 0o644): FileEntry {
  return { kind: "file", path, mode, content: Buffer.from(text) };
}
