/** Opens the harnesses that a user names: folders, git refs, or none. */

import { resolve } from "node:path";
import { type AgentSettings, knownAgentOf } from "../domain/agent-settings.js";
import type { Config } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { rootAmong } from "../domain/files.js";
import {
  type HarnessFiles,
  inLayout,
  type LayoutName,
  layoutOf,
  pathsOf,
} from "../domain/harness.js";
import { firstFew } from "../domain/lists.js";
import { straysAbove } from "../harness/above.js";
import { findCommit, listCommit } from "../harness/commit-listing.js";
import { DEFAULT_HARNESS } from "../harness/default.js";
import { CONFIGURATION_NAMES, isHarnessPath, LAYOUT } from "../harness/layout.js";
import { isDirectory, type Listing, listFolder } from "../harness/listing.js";
import { loadHarness } from "../harness/load.js";
import { cluesAt, type Found, readHarness } from "../harness/read.js";
import { withMarks } from "../harness/secrets.js";
import { survey } from "../harness/survey.js";
import { DEFAULT_OPTIMIZER_HARNESS, safetyObjection } from "../optimizer/own-harness.js";
import { GitError, uncommitted } from "../system/git.js";
import type { ClientContext } from "./context.js";
import { hiddenPaths } from "./hidden-paths.js";

const NO_HARNESS = "none";

export type Reading = {
  agent: AgentSettings;
  layout?: LayoutName | undefined;
  /** Folders that may lie inside the harness's and are no part of it. */
  skipped?: readonly string[];
};

export type Opened = Found & {
  /** As the user gave it. */
  name: string;
  /** The rule files, as the disk lists them. */
  ruleOrder: string[];
};

export function readingOf({ home }: ClientContext, config: Config): Reading {
  const { layout, executor } = config;
  return { agent: executor?.agent ?? "builtin", layout, skipped: hiddenPaths(home, config) };
}

/** The harness of a run that has one. Without a folder, it is the built-in one. */
export async function openHarness(
  context: ClientContext,
  config: Config,
  folder = config.harness,
): Promise<Opened> {
  const reading = readingOf(context, config);
  const opened = await openFolder(folder, reading);
  if (pathsOf(opened.files).length === 0 && layoutOf(opened.files) === "pawl") {
    const near = opened.strays.find(({ path }) => path.toLowerCase() === "claude.md");
    const advice = near
      ? `Claude Code looks for CLAUDE.md, in that letter case, and not ${near.path}.`
      : `Its parts are ${LAYOUT}.`;
    throw new InputError(`${folder}: there is no harness here. ${advice}`);
  }
  for (const text of shortfallsOf(opened, reading.agent)) context.emit({ kind: "notice", text });
  return opened;
}

export async function openOptimizerHarness(folder: string | undefined): Promise<HarnessFiles> {
  if (folder === undefined) return DEFAULT_OPTIMIZER_HARNESS;
  const { files } = await openFolder(folder, { agent: "builtin", layout: "pawl" });
  const objection = await safetyObjection(files);
  if (objection) throw new InputError(`${folder} cannot be the optimizer's harness: ${objection}`);
  return files;
}

export async function openFolder(name: string | undefined, reading: Reading): Promise<Opened> {
  if (name === undefined)
    return { name: "built-in", files: DEFAULT_HARNESS, strays: [], ruleOrder: [] };
  const folder = resolve(name);
  if (!(await isDirectory(folder))) throw new InputError(`${folder}: no such harness folder.`);
  const listing = await listFolder(folder, reading.skipped);
  return open(name, { folder, listing, disk: listing }, reading);
}

/** A name that is no folder is a git ref, at which `tracked` is read, or else `none`. */
export async function openSides(
  context: ClientContext,
  names: readonly string[],
  tracked: string,
  reading: Reading,
): Promise<Opened[]> {
  let disk: Listing | undefined;
  const openSide = async (name: string): Promise<Opened> => {
    if (await isDirectory(name)) return openFolder(name, reading);
    const commit = await findCommit(name, tracked);
    if (!commit && name === NO_HARNESS) return { name, files: {}, strays: [], ruleOrder: [] };
    if (!commit)
      throw new InputError(`"${name}" is neither a harness folder nor a git ref in ${tracked}.`);
    disk ??= await listFolder(tracked, reading.skipped);
    const listing = await listCommit(commit, tracked, reading.skipped);
    // What git ignores stays in the folder whichever commit is checked out.
    for (const [path, listed] of disk)
      if (listed.ignored && !listing.has(path)) listing.set(path, listed);
    return open(name, { folder: tracked, commit, listing, disk }, reading);
  };
  const sides: Opened[] = [];
  for (const name of names) {
    const side = await openSide(name).catch((error: unknown) => {
      throw error instanceof GitError ? new InputError(`${name}: ${error.message}`) : error;
    });
    sides.push(side);
  }

  if (disk && !names.some((name) => resolve(name) === tracked)) {
    const isOwn = sides.some(({ files }) => layoutOf(files) === "pawl");
    const paths = [
      ...sides.flatMap(({ files }) => pathsOf(files)),
      ...[...disk.keys()].filter(
        (path) => rootAmong(CONFIGURATION_NAMES, path) || (isOwn && isHarnessPath(path)),
      ),
    ].map((path) => rootAmong(CONFIGURATION_NAMES, path) ?? path);
    const edits = await uncommitted(tracked, [...new Set(paths)]);
    const text = `A git ref holds no uncommitted edit, so these are left out. Name the folder to include them.\n${edits}`;
    if (edits) context.emit({ kind: "notice", text });
  }
  // Having no harness means having none of the task's own either, as the other side's layout names them.
  const layout =
    sides.map(({ files }) => layoutOf(files)).find((name) => name !== "pawl") ?? "pawl";
  return sides.map((side) =>
    pathsOf(side.files).length > 0 ? side : { ...side, files: inLayout(layout, {}) },
  );
}

async function open(
  name: string,
  {
    folder,
    commit,
    listing,
    disk,
  }: { folder: string; commit?: string; listing: Listing; disk: Listing },
  { agent, layout }: Reading,
): Promise<Opened> {
  const clues = cluesAt(folder, { layout, agent: knownAgentOf(agent) });
  const { files: saved, strays } = await readHarness(name, listing, clues);
  const files = withMarks(saved);
  await loadHarness(files).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  });
  const { fates } = survey(files, agent);
  const ruleOrder = [...disk.keys()].filter((path) => fates.get(path)?.kind === "rules");
  const above = await straysAbove(files, folder, commit);
  return { name, files, strays: [...strays, ...above], ruleOrder };
}

/** Sentences on what of a harness the agent does not get, one for each cause. */
export function shortfallsOf({ name, files, strays }: Opened, agent: AgentSettings): string[] {
  const fates = [...survey(files, agent).fates.values()];
  const never = [...fates.filter(({ arrives }) => arrives === "never"), ...strays];
  const cut = fates.filter(({ arrives, why }) => arrives !== "never" && why);
  return [
    ...(pathsOf(files).length === 0
      ? [`${name} has no harness, so the agent works with none.`]
      : []),
    ...byCause(never).map(([paths, why]) => `${name}: ${paths} will not reach the model: ${why}.`),
    ...cut.map(({ path, why }) => `${name}: only a part of ${path} reaches the model: ${why}.`),
  ];
}

/** Each cause, with the first few of its files. */
export function byCause(
  files: readonly { path: string; why?: string | undefined }[],
  named?: number,
): [paths: string, why: string][] {
  return [...new Set(files.map(({ why = "" }) => why))].map((why) => {
    const paths = files.filter((file) => file.why === why).map(({ path }) => path);
    return [firstFew(paths, named), why];
  });
}
