/** Works out which files an export changes in a folder. */

import { knownAgentOf } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import {
  changedPaths,
  type HarnessFile,
  type HarnessFiles,
  inLayout,
  isExecutable,
  isSameFile,
  type LayoutName,
  layoutOf,
  pathsOf,
  textAsFile,
} from "../domain/harness.js";
import type { Fate } from "../executors/layout.js";
import { isOwned } from "../harness/editing.js";
import { canonicalPath, isHarnessPath } from "../harness/layout.js";
import { isDirectory, type Listing, listFolder } from "../harness/listing.js";
import { applyChange } from "../harness/merge.js";
import { partsOf, place } from "../harness/placement.js";
import { cluesAt, readHarness } from "../harness/read.js";
import { readSaved } from "../harness/reader.js";
import { isPersonal, withMarks, withoutSecrets, withSecrets } from "../harness/secrets.js";
import { survey } from "../harness/survey.js";
import type { Change } from "./export-target.js";
import type { Reading } from "./harnesses.js";

export type Plan = {
  layout: LayoutName;
  /** Of the harness, as it will lie in the folder. */
  paths: string[];
  changes: Change[];
  /** Whether the folder's file is the one that this harness of the run has. */
  holds(harness: HarnessFiles, change: Change): boolean;
};

type Run = Reading & { initial: HarnessFiles; chosen: HarnessFiles; merge: boolean };

/** `asked` is a layout to convert to. Pawl's own layout otherwise takes the folder's. */
export async function planExport(
  to: string,
  run: Run,
  asked: LayoutName | undefined,
): Promise<Plan> {
  const listing: Listing = (await isDirectory(to)) ? await listFolder(to, run.skipped) : new Map();
  const own = layoutOf(run.chosen);
  const fixed = asked ?? (own === "pawl" ? run.layout : own);
  const agent = fixed ? undefined : knownAgentOf(run.agent);
  const clues = cluesAt(to, { layout: fixed, agent: listing.size > 0 ? agent : undefined });
  const { files: found } = await readHarness(to, listing, clues);
  const layout = fixed ?? layoutOf(found);

  const placed = (files: HarnessFiles): HarnessFiles => {
    if (layout === layoutOf(files)) return files;
    return layout === "pawl" ? partsOf(files) : place(partsOf(files), inLayout(layout, found));
  };
  const change = { before: placed(run.initial), after: placed(run.chosen) };
  const marked = withMarks(found);
  const [initial, wanted] = run.merge
    ? [marked, applyChange(marked, change)]
    : [change.before, change.after];
  if (!wanted)
    throw new InputError(
      `${to}: the run's edits conflict with later ones. Export to another folder, and merge by hand.`,
    );
  const present =
    layout === "pawl"
      ? [...listing.keys(), ...pathsOf(found)].filter((path) => isHarnessPath(canonicalPath(path)))
      : pathsOf(found);
  const saved = await readSaved(listing, [...present, ...pathsOf(wanted)], layout === "pawl");

  /** In Pawl's layout, line ends and modes make no difference. */
  const isSame = (
    path: string,
    file: HarnessFile | undefined,
    stored: HarnessFile | undefined,
  ): boolean =>
    layout === "pawl" && file !== undefined && path in found
      ? isSameFile(found[path], stored)
      : isSameFile(file, stored) ||
        (file !== undefined && isSameFile(withoutSecrets(path, file), stored));

  const edited = new Set(changedPaths(initial, wanted));
  const fateOf = (path: string): Fate | undefined =>
    layout === "pawl" ? undefined : survey(path in wanted ? wanted : found, layout).fates.get(path);
  /** Unless the run edited them, pages, scripts and files that the agent never reads move on without it. */
  const matters = (path: string): boolean => {
    if (isPersonal(path)) return false;
    if (edited.has(path) || (!(path in saved) && path in wanted)) return true;
    const { arrives, kind } = fateOf(path) ?? {};
    return arrives !== "never" && (isOwned(wanted, path) || kind === "rules");
  };

  const changes = pathsOf(saved, wanted)
    .filter((path) => matters(path) && !isSame(path, saved[path], wanted[path]))
    .map((path): Change => {
      const [before, file] = [saved[path], wanted[path]];
      // Pawl's layout has no modes, so there a file keeps the one that it has.
      const after =
        layout === "pawl" && typeof file === "string"
          ? textAsFile(file, isExecutable(before))
          : file;
      return { name: path, path, before, after: after && withSecrets(after, before) };
    });
  return {
    layout,
    paths: pathsOf(wanted).filter((path) => !isPersonal(path)),
    changes,
    holds: (harness, { name, before }) => isSame(name, before, placed(harness)[name]),
  };
}
