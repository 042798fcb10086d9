import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { packagePath } from "../../src/system/paths.js";

const run = promisify(execFile);

export type PythonPeer = { name: string; pip: readonly string[]; conda?: readonly string[] };

/** The prefix of a Python 3.12 that has the peer. The first call installs it, with micromamba. */
export async function installPeer({ name, pip, conda = [] }: PythonPeer): Promise<string> {
  const installed = packagePath(".cache", name);
  if (existsSync(installed)) return join(installed, "env");

  await mkdir(packagePath(".cache"), { recursive: true });
  // A conda prefix cannot be moved, so a link marks the finished one. The first link wins a race.
  const staging = await mkdtemp(`${installed}-`);
  const prefix = join(staging, "env");
  try {
    const packages = ["--override-channels", "--channel", "conda-forge", "python=3.12", "uv"];
    await run("micromamba", ["create", "-qy", "-p", prefix, ...packages, ...conda]);
    await run(join(prefix, "bin/uv"), ["pip", "install", "--quiet", "--python", prefix, ...pip]);
    await symlink(basename(staging), installed);
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    if (!existsSync(installed)) throw error;
  }
  return join(installed, "env");
}
