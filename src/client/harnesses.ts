import { resolve } from "node:path";
import type { LayoutName } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import type { HarnessFiles } from "../domain/harness.js";
import { DEFAULT_HARNESS } from "../harness/default.js";
import { type HarnessSource, readHarnessAtRef, readHarnessFolder } from "../harness/folder.js";
import { LAYOUT } from "../harness/layout.js";
import { isDirectory } from "../harness/listing.js";
import { loadHarness } from "../harness/load.js";
import { DEFAULT_OPTIMIZER_HARNESS, safetyObjection } from "../optimizer/own-harness.js";
import type { ClientContext } from "./context.js";

/** Reads and checks a folder's harness, or gives the built-in one. */
export async function openHarness(
  context: ClientContext,
  folder: string | undefined,
  layout: LayoutName | undefined,
): Promise<HarnessFiles> {
  if (folder === undefined) return DEFAULT_HARNESS;
  return checked(context, folder, await readHarnessFolder(resolve(folder), layout));
}

export async function openOptimizerHarness(
  context: ClientContext,
  folder: string | undefined,
): Promise<HarnessFiles> {
  if (folder === undefined) return DEFAULT_OPTIMIZER_HARNESS;
  const files = await openHarness(context, folder, "pawl");
  const objection = await safetyObjection(files);
  if (objection) throw new InputError(`${folder} cannot be the optimizer's harness: ${objection}`);
  return files;
}

/** A name that is no folder is taken as a git ref, at which `trackedFolder` is read. */
export async function openHarnessOrRef(
  context: ClientContext,
  name: string,
  trackedFolder: string,
  layout: LayoutName | undefined,
): Promise<HarnessFiles> {
  if (await isDirectory(name)) return openHarness(context, name, layout);
  return checked(context, name, await readHarnessAtRef(name, trackedFolder, layout));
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
