import { z } from "zod";

/** A path in a configuration. */
export const pathSchema = z
  .string()
  .min(1)
  .refine((path) => !path.includes("\\"), "write paths with forward slashes");

/**
 * One member of a directory tree. `path` is relative, with forward slashes.
 * Only an agent's files say when they were `modified`, in seconds since 1970.
 */
export type FileEntry =
  | { kind: "file"; path: string; mode: number; content: Buffer; modified?: number }
  | { kind: "directory"; path: string; mode: number }
  | { kind: "symlink"; path: string; target: string };

export type FileTree = readonly FileEntry[];

export function textFile(path: string, text: string, mode = 0o644): FileEntry {
  return { kind: "file", path, mode, content: Buffer.from(text) };
}

/** Files that stand in a task's working directory while an agent works, in place of the task's own. */
export type Overlay = {
  files: FileTree;
  /** Every file or folder of the task with one of these names makes way, at any depth. */
  names: readonly string[];
  /** So do these paths. */
  removed: readonly string[];
  /** And the files that match one of these globs. */
  removedGlobs?: readonly string[] | undefined;
  /** A folder lists these paths in this order, where its file system allows. */
  order?: readonly string[] | undefined;
};

const GLOB_MARKS: Record<string, string> = {
  "**/": "(.*/)?",
  "**": ".*",
  "*": "[^/]*",
  "?": "[^/]",
};

/** As a regular expression that JavaScript and `find` read alike, which no glob library writes. */
export function globSource(glob: string): string {
  return glob.replace(/\*\*\/?|\{([^{}]*)\}|[*?.+^$()|[\]{}\\]/g, (mark, choices?: string) =>
    choices === undefined
      ? (GLOB_MARKS[mark] ?? `\\${mark}`)
      : `(${choices.split(",").map(globSource).join("|")})`,
  );
}

export function matching(paths: readonly string[], glob: string): string[] {
  const pattern = new RegExp(`^${globSource(glob)}$`);
  return paths.filter((path) => pattern.test(path));
}

/** The shortest beginning of a path that ends in one of these names. */
export function rootAmong(names: readonly string[], path: string): string | undefined {
  // Most paths hold none, and a large repository has many.
  if (!names.some((name) => path.includes(name))) return undefined;
  const segments = path.split("/");
  const at = segments.findIndex((segment) => names.includes(segment));
  return at < 0 ? undefined : segments.slice(0, at + 1).join("/");
}

export function ancestorsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
