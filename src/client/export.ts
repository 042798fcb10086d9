import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { LAYOUT_NAMES, type LayoutName } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { describeEffect } from "../domain/measured-edits.js";
import { versionInUse } from "../domain/optimizer-version.js";
import { diffHarnesses } from "../harness/diff.js";
import { replaceFiles, surveyFolder } from "../harness/folder.js";
import { place } from "../harness/placement.js";
import type { Store } from "../store/store.js";
import { git } from "../system/git.js";
import { parseWith } from "../system/validate.js";
import type { ClientContext } from "./context.js";
import { keptEdits } from "./kept-edits.js";

export type ExportOptions = {
  /** The harness kept in this round, instead of the best so far. */
  round?: number | undefined;
  /** The optimizer's own harness instead: the version in use, or the one made after `round`. */
  optimizer?: boolean | undefined;
  /** By default the folder's own, or else the configured one. */
  layout?: LayoutName | undefined;
  /** Write nothing. */
  dryRun?: boolean | undefined;
  /** Replace and delete files that no run has stored. Uncommitted work is safe even so. */
  force?: boolean | undefined;
};

export type Exported = {
  harness: string;
  to: string;
  layout: LayoutName;
  files: string[];
  /** Parts of a harness that the folder held, and this one does not have. */
  deleted: string[];
  /** From the folder as it was. */
  diff: string;
  /** For each change, its author's reason and its measured effect; then the test, if it was run. */
  evidence: string[];
};

/** `earlier` are the run's harnesses of the same role, the initial one first. */
type Choice = { harness: string; earlier: string[] };

export async function exportHarness(
  { store }: ClientContext,
  id: string,
  folder: string,
  options: ExportOptions,
): Promise<Exported> {
  const { round, optimizer, dryRun, force } = options;
  const { config, kind } = await store.runs.spec(id);
  if (kind !== "evolution") {
    throw new InputError(
      `Run ${id} (${kind}) evolved no harness. \`pawl run\` makes one to export.`,
    );
  }
  const { harness, earlier } = await (optimizer ? ownHarnessOf : executorHarnessOf)(
    store,
    id,
    round,
  );
  const to = resolve(folder);
  const layout = parseWith(z.enum(LAYOUT_NAMES).optional(), options.layout, "layout");
  const { placement, present } = await surveyFolder(
    to,
    optimizer ? "pawl" : (layout ?? config.layout),
  );
  const placed = async (hash: string): Promise<HarnessFiles> =>
    place(placement, await store.content.getHarness(hash));
  const wanted = await placed(harness);

  if (!dryRun) {
    const copies = await Promise.all(earlier.map(placed));
    await requireNothingLost(to, { present, wanted, copies }, force);
    await replaceFiles(to, present, wanted).catch((error: NodeJS.ErrnoException) => {
      throw new InputError(`${to}: cannot write the harness there (${error.code}).`);
    });
  }
  return {
    harness,
    to,
    layout: placement.layout,
    files: Object.keys(wanted),
    deleted: Object.keys(present).filter((path) => !(path in wanted)),
    diff: diffHarnesses(present, wanted),
    evidence: optimizer ? [] : await evidenceFor(store, id, harness),
  };
}

async function requireNothingLost(
  to: string,
  {
    present,
    wanted,
    copies,
  }: { present: HarnessFiles; wanted: HarnessFiles; copies: HarnessFiles[] },
  force = false,
): Promise<void> {
  const atRisk = Object.keys(present).filter((path) => present[path] !== wanted[path]);
  const copy = copies.findIndex((files) => isDeepStrictEqual(files, present));
  // Any harness but the initial one is an earlier export, and nobody's work.
  if (atRisk.length === 0 || copy > 0) return;
  const status = await git(
    to,
    "--literal-pathspecs",
    "status",
    "--porcelain",
    "--untracked-files=all",
    "--",
    ...atRisk,
  ).catch(() => "");
  if (status.length > 0) {
    throw new InputError(
      `${to}: exporting would overwrite uncommitted work. Commit or stash it, or choose another folder.\n${status.toString().trimEnd()}`,
    );
  }
  if (copy === 0 || force) return;
  const losses = atRisk.map((path) => `${path in wanted ? "replace" : "delete"} ${path}`);
  throw new InputError(
    `${to}: exporting would ${losses.join(", ")}, of which this run has no copy. Choose another folder, or pass --force.`,
  );
}

async function executorHarnessOf({ runs }: Store, id: string, round?: number): Promise<Choice> {
  const { progress } = await runs.state(id);
  const kept = (await runs.rounds(id)).map(({ harness }) => harness);
  const harness = round === undefined ? progress.best : kept[round];
  if (!harness) throw new InputError(`Run ${id} has not finished a round ${round}.`);
  return { harness, earlier: [...kept, progress.best] };
}

async function ownHarnessOf(store: Store, id: string, round?: number): Promise<Choice> {
  const versions = await store.versions.list(id);
  const chosen =
    round === undefined
      ? versionInUse(versions)
      : versions.find(({ version }) => version === round);
  if (!chosen)
    throw new InputError(
      `Run ${id} has no such version. \`pawl optimizer versions ${id}\` lists them.`,
    );
  return { harness: chosen.harness, earlier: versions.map(({ harness }) => harness) };
}

async function evidenceFor(store: Store, id: string, harness: string): Promise<string[]> {
  const lines = (await keptEdits(store, id, harness)).map(
    ({ line, held, proposal }) =>
      `${line}${held ? "" : ", since changed or undone"}. ${proposal.summary.replace(/\s+/g, " ")}`,
  );
  const conclusion = await store.runs.conclusion(id);
  const result = conclusion && "evolution" in conclusion ? conclusion.evolution : undefined;
  if (result?.harness !== harness)
    return [...lines, "This harness has not been tested on held-out tasks."];
  return [
    ...lines,
    `All together: ${describeEffect(result.test, `on ${result.test.tasks} held-out tasks`)}, ${result.test.verdict}.`,
  ];
}
