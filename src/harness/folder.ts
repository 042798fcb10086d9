import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { LayoutName } from "../domain/config.js";
import { InputError, messageOf } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { decodeText } from "../system/text.js";
import { fromWorkspace, isWorkspace, isWorkspaceText } from "./a-evolve.js";
import { canonicalPath, LAYOUT, MAX_HARNESS_CHARACTERS, MAX_HARNESS_FILES } from "./layout.js";
import { isDirectory, type Listed, listCommit, listFolder } from "./listing.js";
import { findPlacement, harnessPathOf, type Placement } from "./placement.js";

/** `ignored` lists files that look meant for the harness but are no part of one. */
export type HarnessSource = { files: HarnessFiles; ignored: string[] };

/** Reads the parts of a harness and nothing else, so the folder may be a repository's root. */
export async function readHarnessFolder(
  folder: string,
  layout?: LayoutName,
): Promise<HarnessSource> {
  if (!(await isDirectory(folder))) throw new InputError(`${folder}: no such harness folder.`);
  return collect(folder, await listFolder(folder), layout);
}

/** The harness that `folder` held at a git ref. */
export async function readHarnessAtRef(
  ref: string,
  folder: string,
  layout?: LayoutName,
): Promise<HarnessSource> {
  return collect(`${folder} at ${ref}`, await listCommit(ref, folder), layout);
}

/** How a folder, which need not exist, lays out its harness, and those files under their own paths. */
export async function surveyFolder(
  folder: string,
  layout?: LayoutName,
): Promise<{ placement: Placement; present: HarnessFiles }> {
  const listed = (await isDirectory(folder)) ? await listFolder(folder) : [];
  const placement = await placementOf(folder, listed, layout);
  const present: Record<string, string> = {};
  for (const { path, read } of listed) {
    if (harnessPathOf(placement, path))
      present[path] = decodeText(await read(), join(folder, path));
  }
  return { placement, present };
}

/** Touches only the files that differ, so the others keep their line ends, links and modes. */
export async function replaceFiles(
  folder: string,
  present: HarnessFiles,
  wanted: HarnessFiles,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const path of Object.keys(present)) if (!(path in wanted)) await rm(join(folder, path));
  for (const [path, text] of Object.entries(wanted)) {
    if (text === present[path]) continue;
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}

async function placementOf(
  where: string,
  listed: readonly Listed[],
  layout?: LayoutName,
): Promise<Placement> {
  const claude = listed.find(({ path }) => path.toLowerCase() === "claude.md");
  const text = claude && (await textOf(where, claude));
  return findPlacement(
    listed.map(({ path }) => path),
    text,
    layout,
  );
}

async function textOf(where: string, { path, read }: Listed): Promise<string> {
  const bytes = await read().catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`${where}: cannot read ${path}: ${messageOf(error)}`);
  });
  return decodeText(bytes, `${where}: ${path}`);
}

async function collect(
  where: string,
  listed: readonly Listed[],
  layout?: LayoutName,
): Promise<HarnessSource> {
  const files: Record<string, string> = {};
  const ignored: string[] = [];
  let characters = 0;
  const placement = await placementOf(where, listed, layout);
  const workspace = isWorkspace(listed.map(({ path }) => path));
  const pathWithin = (path: string): string | undefined => {
    if (!workspace) return harnessPathOf(placement, path);
    if (isWorkspaceText(path)) return path;
    return /^skills\/(?!_drafts\/)/.test(canonicalPath(path))
      ? harnessPathOf(placement, path)
      : undefined;
  };
  for (const file of listed) {
    const path = pathWithin(file.path);
    if (path === undefined) {
      if (looksLikeHarness(file.path, placement) || (workspace && file.path === "harness.py"))
        ignored.push(file.path);
      continue;
    }
    if (path in files)
      throw new InputError(`${where}: two files are named ${path} but for letter case.`);
    const text = await textOf(where, file);
    characters += text.length;
    if (characters > MAX_HARNESS_CHARACTERS || Object.keys(files).length >= MAX_HARNESS_FILES) {
      throw new InputError(
        `${where}: a harness holds at most ${MAX_HARNESS_FILES} files and ${MAX_HARNESS_CHARACTERS / 1e6} MB; ${file.path} passes that.`,
      );
    }
    files[path] = text;
  }
  if (Object.keys(files).length === 0) {
    throw new InputError(`${where}: there is no harness here. Its parts are ${LAYOUT}.`);
  }
  if (!workspace) return { files, ignored };
  const skills = Object.entries(files).filter(([path]) => !isWorkspaceText(path));
  return { files: { ...fromWorkspace(where, files), ...Object.fromEntries(skills) }, ignored };
}

function looksLikeHarness(path: string, { layout }: Placement): boolean {
  return layout === "pawl"
    ? /^((agents?|claude|notes?|hooks?|skill)\.\w+$|(\.\w+\/)?skills\/|tools\/[^/]+$)/i.test(path)
    : /^((claude\.local|agents\.override)\.md|\.claude\/settings\.json)$/i.test(path);
}
