import { resolve } from "node:path";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { versionInUse } from "../domain/optimizer-version.js";
import { DEFAULT_HARNESS } from "../harness/default.js";
import {
  filesAtRisk,
  type HarnessSource,
  isDirectory,
  readHarnessAtRef,
  readHarnessFolder,
  writeHarnessFolder,
} from "../harness/folder.js";
import { canonicalPath, LAYOUT } from "../harness/layout.js";
import { canFork, loadHarness } from "../harness/load.js";
import { DEFAULT_OPTIMIZER_HARNESS, safetyObjection } from "../optimizer/own-harness.js";
import { hashHarness } from "../store/content.js";
import type { Store } from "../store/store.js";
import type { ClientContext } from "./context.js";

export type ExportOptions = {
  /** The harness kept in this round, instead of the best so far. */
  round?: number | undefined;
  /** The optimizer's own harness instead: the version in use, or the one made after `round`. */
  optimizer?: boolean | undefined;
  /** Replace and delete files that no run has stored. */
  force?: boolean | undefined;
};

/** `deleted` lists parts of a harness that the folder held, and this one does not have. */
export type Exported = { harness: string; to: string; files: string[]; deleted: string[] };

/** Reads and checks a folder's harness, or gives the built-in one. */
export async function openHarness(
  context: ClientContext,
  folder: string | undefined,
): Promise<HarnessFiles> {
  if (folder === undefined) return DEFAULT_HARNESS;
  return checked(context, folder, await readHarnessFolder(resolve(folder)));
}

export async function openOptimizerHarness(
  context: ClientContext,
  folder: string | undefined,
): Promise<HarnessFiles> {
  if (folder === undefined) return DEFAULT_OPTIMIZER_HARNESS;
  const files = await openHarness(context, folder);
  const objection = await safetyObjection(files);
  if (objection) throw new InputError(`${folder} cannot be the optimizer's harness: ${objection}`);
  return files;
}

/** A name that is no folder is taken as a git ref, at which `trackedFolder` is read. */
export async function openHarnessOrRef(
  context: ClientContext,
  name: string,
  trackedFolder: string,
): Promise<HarnessFiles> {
  if (await isDirectory(name)) return openHarness(context, name);
  return checked(context, name, await readHarnessAtRef(name, trackedFolder));
}

/** A harness is compared with itself to see the noise, which forks would hide. */
export async function worthForking(
  baseline: HarnessFiles,
  candidate: HarnessFiles,
): Promise<boolean> {
  if (hashHarness(baseline) === hashHarness(candidate)) return false;
  return canFork(await loadHarness(baseline), await loadHarness(candidate));
}

async function checked(
  context: ClientContext,
  where: string,
  source: HarnessSource,
): Promise<HarnessFiles> {
  if (source.ignored.length > 0) {
    const text = `${where}: ${source.ignored.slice(0, 10).join(", ")} will not reach the model. A harness is ${LAYOUT}.`;
    context.emit({ kind: "notice", text });
  }
  await loadHarness(source.files).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(`${where}: ${error.message}`) : error;
  });
  return source.files;
}

export async function exportHarness(
  { store }: ClientContext,
  id: string,
  folder: string,
  { round, optimizer, force }: ExportOptions,
): Promise<Exported> {
  const { harness, kept } = await (optimizer ? ownHarnessOf : executorHarnessOf)(store, id, round);
  const files = await store.content.getHarness(harness);

  const to = resolve(folder);
  const atRisk = await filesAtRisk(to, files);
  const deleted = atRisk.filter((path) => !(canonicalPath(path) in files));
  if (atRisk.length > 0 && !force) {
    const present = await readHarnessFolder(to).catch(() => undefined);
    if (!present || !kept.includes(hashHarness(present.files))) {
      const losses = atRisk.map(
        (path) => `${deleted.includes(path) ? "delete" : "replace"} ${path}`,
      );
      throw new InputError(
        `${to}: exporting would ${losses.join(", ")}, of which this run has no copy. Choose another folder, or pass --force.`,
      );
    }
  }
  await writeHarnessFolder(to, files).catch((error: NodeJS.ErrnoException) => {
    throw new InputError(`${to}: cannot write the harness there (${error.code}).`);
  });
  return { harness, to, files: Object.keys(files), deleted };
}

/** `kept` lists the run's other harnesses of the same role, which an export may replace. */
type Choice = { harness: string; kept: string[] };

async function executorHarnessOf({ runs }: Store, id: string, round?: number): Promise<Choice> {
  const { progress } = await runs.state(id);
  const kept = (await runs.rounds(id)).map(({ harness }) => harness);
  const harness = round === undefined ? progress.best : kept[round];
  if (!harness) throw new InputError(`Run ${id} has not finished a round ${round}.`);
  return { harness, kept };
}

async function ownHarnessOf(store: Store, id: string, round?: number): Promise<Choice> {
  await store.runs.state(id);
  const versions = await store.versions.list(id);
  const chosen =
    round === undefined
      ? versionInUse(versions)
      : versions.find(({ version }) => version === round);
  if (!chosen) throw new InputError(`Run ${id} has no such version of an optimizer's harness.`);
  return { harness: chosen.harness, kept: versions.map(({ harness }) => harness) };
}
