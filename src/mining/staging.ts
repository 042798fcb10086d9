import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { currentOwner, ownerIsDead } from "../sandbox/owner.js";

const PREFIX = ".staging.";

/**
 * Lends a hidden folder inside `parent`, from which finished work is moved into place in one step.
 * Those that a killed process left are removed first.
 */
export async function withStaging<T>(
  parent: string,
  work: (folder: string) => Promise<T>,
): Promise<T> {
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent)) {
    const abandoned = name.startsWith(PREFIX) && ownerIsDead(name.split(".")[2] ?? "");
    if (abandoned) await remove(join(parent, name));
  }
  const folder = await mkdtemp(join(parent, `${PREFIX}${currentOwner()}.`));
  try {
    return await work(folder);
  } finally {
    await remove(folder);
  }
}

async function remove(folder: string): Promise<void> {
  const attempt = (): Promise<void> => rm(folder, { recursive: true, force: true });
  // A set-up step can leave folders that are read-only.
  await attempt().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", folder]).then(attempt));
}
