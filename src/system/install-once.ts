import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** Has `install` fill a new folder, unless that has been done. `path` exists only once it is whole. */
export async function installOnce(
  path: string,
  install: (prefix: string) => Promise<unknown>,
): Promise<string> {
  if (existsSync(path)) return path;
  await mkdir(dirname(path), { recursive: true });
  // An environment cannot be moved, so a link marks the finished one. The first link wins a race.
  const staging = await mkdtemp(`${path}-`);
  try {
    await install(join(staging, "env"));
    await symlink(join(basename(staging), "env"), path);
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    if (!existsSync(path)) throw error;
  }
  return path;
}
