import { type FileEntry, textFile } from "../domain/files.js";
import type { Git, GitFile, GitTree } from "../system/git-objects.js";
import type { Ecosystem } from "./ecosystems/ecosystem.js";
import { ecosystemOf } from "./ecosystems/index.js";
import { splitInlineTests } from "./inline-tests.js";
import { Rejection } from "./rejection.js";

const MAX_SOURCE_FILES = 20;

const TEST_SUPPORT =
  /(^|\/)(tests?|__tests__|__snapshots__|__mocks__|testdata)\/|(^|\/)(conftest\.py|pytest\.ini|(jest|vitest)\.(config|setup|workspace)\.\w+)$/;

/** A text file on both sides of a commit. It is empty where it does not exist. */
export type Revision = { path: string; before: string; after: string };

/** Files to write over a working directory, and paths to remove from it first. */
export type Overlay = { written: FileEntry[]; deleted: string[] };

/** A commit, taken apart into the work and the tests of that work. */
export type Change = {
  commit: string;
  date: string;
  message: string;
  ecosystem: Ecosystem;
  /** The parent's files, with the commit's manifests, since an agent cannot install anything. */
  start: GitFile[];
  end: GitTree;
  manifests: GitFile[];
  solution: Overlay;
  hidden: Overlay;
  /** Test modules that belong inside source files, under the paths of those. */
  inlineTests: FileEntry[];
  /** Code alone, without inline tests. */
  sources: Revision[];
  tests: Revision[];
};

export async function readChange(git: Git, commit: string): Promise<Change> {
  const { parent, date, message } = await git.describe(commit);
  if (!parent) throw new Rejection("it has no parent to start from");
  const [before, end] = await Promise.all([git.tree(parent), git.tree(commit)]);
  const changed = changedPaths(before, end);
  const ecosystem = ecosystemOf(changed, end);
  if (!ecosystem) {
    throw new Rejection("it changes no Python, Go, Java, Rust, TypeScript or JavaScript code");
  }

  const isManifest = (path: string): boolean => ecosystem.manifest.test(path);
  const isHidden = (path: string): boolean => ecosystem.test.test(path) || TEST_SUPPORT.test(path);
  const work = changed.filter((path) => !isManifest(path) && !isHidden(path));
  const code = work.filter((path) => ecosystem.source.test(path));
  if (code.length > MAX_SOURCE_FILES) {
    throw new Rejection(`it changes ${code.length} source files; the limit is ${MAX_SOURCE_FILES}`);
  }

  const revise = (paths: string[]): Promise<Revision[]> => revisionsOf(git, paths, before, end);
  const revised = await revise(code);
  const sources = partsOf(revised, "code");
  const inline = partsOf(revised, "tests").filter(({ after }) => after);
  const testFiles = changed.filter((path) => ecosystem.test.test(path) && end.has(path));
  if (sources.length === 0) throw new Rejection("it changes no code outside tests");
  if (inline.length + testFiles.length === 0) throw new Rejection("it adds or changes no test");

  const overlay = async (paths: string[]): Promise<Overlay> => ({
    written: await git.read(paths.flatMap((path) => end.get(path) ?? [])),
    deleted: paths.filter((path) => !end.has(path)),
  });
  const manifests = [...end.values()].filter(({ path }) => isManifest(path));
  return {
    commit,
    date,
    message,
    ecosystem,
    start: [...[...before.values()].filter(({ path }) => !isManifest(path)), ...manifests],
    end,
    manifests,
    solution: await overlay(work),
    // The manifests go with the tests, so that no edit to a build file changes how they run.
    hidden: await overlay([
      ...changed.filter((path) => isHidden(path) && !isManifest(path)),
      ...manifests.map(({ path }) => path),
    ]),
    inlineTests: inline.map(({ path, after }) => textFile(path, after)),
    sources,
    tests: [...(await revise(testFiles)), ...inline],
  };
}

export function textOf(files: readonly FileEntry[], path: string): string {
  const entry = files.find((file) => file.path === path);
  return entry?.kind === "file" ? entry.content.toString() : "";
}

/** The lines that a revision brings, trimmed. One that only moved is not among them. */
export function addedLines({ before, after }: Revision): string[] {
  const linesOf = (text: string): string[] => text.split("\n").map((line) => line.trim());
  const known = new Set(linesOf(before));
  return linesOf(after).filter((line) => line && !known.has(line));
}

function changedPaths(before: GitTree, after: GitTree): string[] {
  const print = (file: GitFile | undefined): string => `${file?.mode} ${file?.object}`;
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => print(before.get(path)) !== print(after.get(path)))
    .sort();
}

async function revisionsOf(
  git: Git,
  paths: readonly string[],
  before: GitTree,
  after: GitTree,
): Promise<Revision[]> {
  const older = await git.read(paths.flatMap((path) => before.get(path) ?? []));
  const newer = await git.read(paths.flatMap((path) => after.get(path) ?? []));
  return paths.map((path) => ({ path, before: textOf(older, path), after: textOf(newer, path) }));
}

function partsOf(revisions: readonly Revision[], part: "code" | "tests"): Revision[] {
  return revisions
    .map(({ path, before, after }) => ({
      path,
      before: splitInlineTests(path, before)[part],
      after: splitInlineTests(path, after)[part],
    }))
    .filter(({ before, after }) => before.trim() !== after.trim());
}
