import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { installOnce } from "./install-once.js";
import { cacheDirectory } from "./paths.js";

const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Where `installFromConda` puts a program. The path exists only once the install is whole. */
export function cachedProgram(program: string): string {
  return join(cacheDirectory(), program, "bin", program);
}

export function createCondaPrefix(prefix: string, specs: readonly string[]): Promise<unknown> {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return promisify(execFile)(
    "micromamba",
    ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, ...specs],
    { timeout: INSTALL_TIMEOUT_MS },
  );
}

/** Installs a conda-forge package into the cache. Returns nothing if micromamba is missing. */
export async function installFromConda(spec: string, program: string): Promise<string | undefined> {
  if ((await which("micromamba", { nothrow: true })) === null) return undefined;
  await installOnce(join(cacheDirectory(), program), (prefix) => createCondaPrefix(prefix, [spec]));
  return cachedProgram(program);
}
