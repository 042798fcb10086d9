/** Finds a harness among the files of a folder or a commit, and reads nothing else. */

import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { KNOWN_AGENTS, type KnownAgent } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import { matching, rootAmong } from "../domain/files.js";
import {
  bytesOf,
  type HarnessFile,
  type HarnessFiles,
  inLayout,
  textOf,
} from "../domain/harness.js";
import { PROGRAMS } from "../executors/index.js";
import { decodeText } from "../system/text.js";
import { fromWorkspace, isWorkspace, isWorkspaceText } from "./a-evolve.js";
import { type Clues, detectLayout } from "./detect.js";
import {
  CODE_FOLDER,
  CONFIGURATION_NAMES,
  canonicalPath,
  isAsset,
  isHarnessPath,
  LAYOUT,
} from "./layout.js";
import { type Listing, mayHoldHarness } from "./listing.js";
import { isImportable, isPage } from "./mentions.js";
import { Reader, type Stray } from "./reader.js";
import { loadFiles, survey } from "./survey.js";

const MAY_CONFIGURE = /\/(skills|hooks|plugins?|tools?)\/|\.(md|jsonc?|toml|rules)$/;
const NEAR_MISS = /^((agents?|claude|notes?|hooks?|skill)\.\w+$|(\.\w+\/)?skills\/|tools\/[^/]+$)/i;

export type Found = { files: HarnessFiles; strays: Stray[] };

export function cluesAt(folder: string, clues: Clues): Clues {
  return { ...clues, isRepository: existsSync(join(folder, ".git")) };
}

/** `where` names the source in errors. A source with no harness gives an empty one. */
export async function readHarness(where: string, listing: Listing, clues: Clues): Promise<Found> {
  const reader = new Reader(listing);
  try {
    const claude = ["CLAUDE.md", ".claude/CLAUDE.md"].find((path) => reader.links.find(path));
    const claudeText = claude && textOf(await reader.content(claude));
    const layout = detectLayout(reader.paths, claudeText, clues);
    return await (layout === "pawl" ? readOwnLayout(reader) : readAgentLayout(reader, layout));
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  }
}

/** Line ends, a byte-order mark and the letter case of the fixed names make no difference. */
async function readOwnLayout(reader: Reader): Promise<Found> {
  const workspace = isWorkspace(reader.paths);
  const isPart = (path: string): boolean =>
    workspace
      ? isWorkspaceText(path) || (/^skills\/(?!_drafts\/)/.test(path) && isHarnessPath(path))
      : isHarnessPath(path);
  const files: Record<string, HarnessFile> = {};
  const take = async (saved: string): Promise<void> => {
    const path = canonicalPath(saved);
    const bytes = bytesOf(await reader.take(saved));
    if (path in files) throw new InputError(`two files are named ${path} but for letter case.`);
    const isBinary = isAsset(path) && (bytes.includes(0) || !isUtf8(bytes));
    files[path] = isBinary ? { bytes, executable: false } : decodeText(bytes, saved);
  };
  await Promise.all(reader.paths.filter((path) => isPart(canonicalPath(path))).map(take));

  const looksMeant = (path: string): boolean =>
    NEAR_MISS.test(path) ||
    rootAmong(CONFIGURATION_NAMES, path) !== undefined ||
    (workspace && path === "harness.py");
  const strays = reader.paths
    .filter(
      (path) => !isPart(canonicalPath(path)) && looksMeant(path) && !/^skills\/.*\/\./i.test(path),
    )
    .map((path) => reader.stray(path, `in Pawl's own layout, a harness is ${LAYOUT}`));
  if (!workspace) return { files, strays };
  const skills = Object.entries(files).filter(([path]) => !isWorkspaceText(path));
  return { files: { ...fromWorkspace(files), ...Object.fromEntries(skills) }, strays };
}

/** Files keep their paths and bytes, and links stay links. */
async function readAgentLayout(reader: Reader, agent: KnownAgent): Promise<Found> {
  const { listing, links } = reader;
  const { names } = PROGRAMS[agent].layout;
  const files: Record<string, HarnessFile> = {};
  const takeAll = async (paths: Iterable<string>): Promise<boolean> => {
    const routes = [...paths].flatMap((path) => links.find(path) ?? []);
    const fresh = new Set(
      routes.flatMap(({ real, via }) => [real, ...via]).filter((path) => !(path in files)),
    );
    const take = async (path: string): Promise<void> => {
      const { link } = listing.get(path) ?? {};
      files[path] = link === undefined ? await reader.take(path) : { link };
    };
    await Promise.all([...fresh].map(take));
    return fresh.size > 0;
  };

  // Tools keep their caches and databases in an agent's folder, and git ignores those.
  const isByProduct = (path: string): boolean =>
    Boolean(listing.get(path)?.ignored) && !MAY_CONFIGURE.test(path);
  await takeAll(
    reader.paths.filter(
      (path) =>
        (rootAmong(names, path) || path.startsWith(`${CODE_FOLDER}/`)) && !isByProduct(path),
    ),
  );
  for (;;) {
    const harness = inLayout(agent, files);
    const { imports: direct, searches = [], named, fates } = survey(harness, agent);
    const imports = [...direct, ...searches.flatMap((glob) => matching([...listing.keys()], glob))];
    // A page that git ignores is someone's scratch file, unless the rules import it.
    const pages = [...named].filter(
      (path) => !listing.get(path)?.ignored || rootAmong(names, path),
    );
    if (await takeAll([...imports.filter(isImportable), ...pages])) continue;
    const isScratch = (path: string): boolean =>
      Boolean(listing.get(path)?.ignored) && fates.get(path)?.kind === "other";
    const kept = Object.fromEntries(Object.entries(harness).filter(([path]) => !isScratch(path)));
    return { files: kept, strays: straysOf(reader, agent, kept, imports) };
  }
}

function straysOf(
  reader: Reader,
  agent: KnownAgent,
  files: HarnessFiles,
  imports: readonly string[],
): Stray[] {
  const { title, layout } = PROGRAMS[agent];
  const imported = new Set(imports);
  const whyLeftOut = (path: string): string | undefined => {
    if (imported.has(path) && reader.links.find(path))
      return "it is imported, and is the project's own file, so each task keeps its own version; today's could give away the solution";
    if (path.includes("/") && !mayHoldHarness(path)) return undefined;
    const { link } = reader.listing.get(path) ?? {};
    if (rootAmong(layout.names, path)) return link && "it is a link that leads nowhere";
    const name = posix.basename(path).toLowerCase();
    const spelt = layout.names.find((own) => own.toLowerCase() === name);
    if (spelt && !path.includes("/")) return `${title} looks for ${spelt}, in that letter case`;
    const other = KNOWN_AGENTS.find((known) => rootAmong(PROGRAMS[known].layout.names, path));
    if (other) return `it is for ${PROGRAMS[other].title}, and ${title} does not read it`;
    return /^(notes\.md|hooks\.js|skills\/[^/]+\/SKILL\.md)$/.test(path)
      ? `${title} does not read it; for Pawl's own layout, set \`layout: pawl\``
      : undefined;
  };
  // A layout also tries its usual names, which nobody need have written.
  const { rules } = loadFiles(files);
  const isImported = (path: string): boolean => {
    const name = posix.basename(path);
    return rules.some(({ text }) => text.match(/@\S+/g)?.some((word) => word.includes(name)));
  };
  const away = imports.filter((path) => /^~?\/.*\.\w+$/.test(path));
  const lacking = imports.filter(
    (path) =>
      isPage(path) && !/^(~?\/|\.\.\/)/.test(path) && !reader.links.find(path) && isImported(path),
  );
  return [
    ...[...reader.listing.keys()].flatMap((path) => {
      const why = path in files ? undefined : whyLeftOut(path);
      return why ? reader.stray(path, why) : [];
    }),
    ...lacking.map((path) => reader.stray(path, "it is imported, and there is no such file")),
    ...away.map((path) => reader.stray(path, "it is imported from outside the harness's folder")),
  ];
}
