import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { cacheDirectory } from "./paths.js";

const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Where `installFromConda` puts a program. The path exists only once the install is whole. */
export function cachedProgram(program: string): string {
  return join(cacheDirectory(), program, "bin", program);
}

/** Installs a conda-forge package into the cache. Returns nothing if micromamba is missing. */
export async function installFromConda(spec: string, program: string): Promise<string | undefined> {
  const micromamba = await which("micromamba", { nothrow: true });
  if (micromamba === null) return undefined;

  await mkdir(cacheDirectory(), { recursive: true });
  // A conda prefix cannot be moved, so a link marks the finished one. The first link wins a race.
  const staging = await mkdtemp(join(cacheDirectory(), `${program}-`));
  const channel = ["--override-channels", "--channel", "conda-forge"];
  try {
    await promisify(execFile)(
      micromamba,
      ["create", "--yes", "--quiet", "--prefix", join(staging, "env"), ...channel, spec],
      { timeout: INSTALL_TIMEOUT_MS },
    );
    await symlink(join(basename(staging), "env"), join(cacheDirectory(), program));
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    if (!existsSync(cachedProgram(program))) throw error;
  }
  return cachedProgram(program);
}
