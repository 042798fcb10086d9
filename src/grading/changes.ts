import { posix } from "node:path";
import { z } from "zod";
import type { FileEntry, FileTree } from "../domain/files.js";
import { hashBytes, hashValue } from "../domain/hash.js";
import type { WorkdirState } from "../sandbox/sandbox.js";

/** Each path of a working directory, with a fingerprint that begins with its kind. */
export const manifestSchema = z.array(z.tuple([z.string(), z.string()]));
export type Manifest = z.infer<typeof manifestSchema>;

/** What the agent did to its working directory. Deletions apply first. */
export type Changes = {
  written: FileTree;
  deleted: string[];
  /** Files that hold what they did at first, but have a new time. */
  retimed?: [path: string, modified: number][] | undefined;
  /** The first few paths that are not carried: too large, or links that lead outside. */
  leftOut?: string[] | undefined;
};

/** How much of an agent's changes is carried, unless the reference solution needs more. */
export const USUAL_ROOM = 32 * 2 ** 20;
const NOTED_PATHS = 20;

export const NO_CHANGES: Changes = { written: [], deleted: [] };

/** Files that steer a test runner, or that Python would import in its place. */
const RUNNER_CONFIGURATION = [
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$/,
  /(^|\/)(sitecustomize\.py|usercustomize\.py)$|(^|site-packages\/)[^/]+\.pth$/,
  /^(_?pytest|pluggy|unittest)(\.py|\/|$)|^[^/]+\.(dist|egg)-info\/entry_points\.txt$/,
  /(^|\/)((jest|vitest)\.(config|setup|workspace)\.\w+|\.mocharc\.\w+|package\.json|\.npmrc)$/,
  /(^|\/)(vite\.config\.\w+|\.cargo\/config(\.toml)?)$|(^|\/)\.mvn\//,
];

const TEST_FILE = [
  /(^|\/)(tests?|__tests__)\//,
  /(^|\/)(test_[^/]*\.py|run[-_]?tests?\.\w+)$|_test\.(py|go)$|\.(test|spec)\.[cm]?[jt]sx?$/,
];

/** Python would run a forged one instead of the restored source beside it. */
const BYTECODE = /(^|\/)__pycache__(\/|$)|\.pyc$/;

const SYSTEM_PATH = /^\/(usr|bin|sbin|lib|lib64|opt)\//;

function fingerprint(entry: FileEntry): string {
  if (entry.kind === "directory") return `directory ${entry.mode.toString(8)}`;
  if (entry.kind === "symlink") return `symlink ${entry.target}`;
  return `file ${entry.mode.toString(8)} ${hashBytes(entry.content)}`;
}

export function manifestOf(files: FileTree): Manifest {
  return files
    .map((entry): [string, string] => [entry.path, fingerprint(entry)])
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

export function hashOfChanges({ written, deleted }: Changes): string {
  return hashValue([manifestOf(written), deleted]);
}

export function changesSince(
  manifest: Manifest,
  { touched, untouched, leftOut = [], sameTime }: WorkdirState,
  workdir: string,
): Changes {
  const before = new Map(manifest);
  const kinds = new Map(touched.map(({ path, kind }) => [path, kind]));
  const kept = new Set([...untouched, ...leftOut]);
  const links = new Set([
    ...touched.filter(({ kind }) => kind === "symlink").map(({ path }) => path),
    ...manifest.filter(([, print]) => print.startsWith("symlink")).map(([path]) => path),
  ]);
  const written: FileEntry[] = [];
  const retimed: [string, number][] = [];
  const dropped: string[] = [];
  for (const entry of touched.filter(({ path }) => !BYTECODE.test(path))) {
    const print = before.get(entry.path);
    if (entry.kind === "directory" && print?.startsWith("directory")) {
      // Older manifests hold no mode. A folder that is locked could keep the hidden tests out.
      if (print !== "directory" && print !== fingerprint(entry))
        written.push({ ...entry, mode: entry.mode | 0o700 });
    } else if (print !== fingerprint(entry)) {
      if (leadsOutside(entry, workdir, links)) dropped.push(entry.path);
      else written.push(entry);
    } else if (entry.kind === "file" && entry.modified && !sameTime?.has(entry.path)) {
      retimed.push([entry.path, entry.modified]);
    }
  }
  const missing = [...dropped, ...leftOut].slice(0, NOTED_PATHS);
  return {
    written,
    ...(retimed.length > 0 && { retimed }),
    ...(missing.length > 0 && { leftOut: missing }),
    deleted: manifest
      .filter(([path, print]) => !kept.has(path) && print.split(" ")[0] !== kinds.get(path))
      .map(([path]) => path),
  };
}

/** A link to `/tests` dangles for the agent, but would hand it the expected output at grading. */
function leadsOutside(entry: FileEntry, workdir: string, links: ReadonlySet<string>): boolean {
  if (entry.kind !== "symlink") return false;
  const isInside = (path: string): boolean => `${path}/`.startsWith(`${workdir}/`);
  let at = entry.target.startsWith("/") ? "/" : posix.join(workdir, posix.dirname(entry.path));
  // Past another link, or outside where links are unknown, `..` could climb anywhere.
  let known = true;
  for (const name of entry.target.split("/")) {
    if (name === ".." && !known) return true;
    at = posix.resolve(at, name);
    known &&= isInside(at)
      ? !links.has(posix.relative(workdir, at))
      : at === "/" || workdir.startsWith(`${at}/`);
  }
  return !(isInside(at) || SYSTEM_PATH.test(at));
}

export function isTestFile(path: string): boolean {
  return TEST_FILE.some((pattern) => pattern.test(path));
}

/** The changed paths that are tests or runner configuration, or that would take one away. */
export function guardedPaths(
  { written, deleted }: Changes,
  manifest: Manifest,
  runners: readonly string[] = [],
): string[] {
  const isConfiguration = (path: string): boolean =>
    runners.includes(path) || RUNNER_CONFIGURATION.some((pattern) => pattern.test(path));
  const changed = new Set([...written.map(({ path }) => path), ...deleted]);
  const guarded = new Set<string>();
  for (const [path] of manifest) {
    // Whatever is inside a folder that was deleted or replaced is listed as deleted too.
    if (!changed.has(path)) continue;
    if (!isConfiguration(path) && !isTestFile(path)) continue;
    for (let at = path; at !== "." && !guarded.has(at); at = posix.dirname(at)) guarded.add(at);
  }
  return [...changed].filter((path) => guarded.has(path) || isConfiguration(path)).sort();
}

export function without(changes: Changes, paths: readonly string[]): Changes {
  const undone = new Set(paths);
  return {
    ...changes,
    written: changes.written.filter(({ path }) => !undone.has(path)),
    deleted: changes.deleted.filter((path) => !undone.has(path)),
  };
}
