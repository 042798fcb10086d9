import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { packagePath } from "../../src/system/paths.js";

const HARBOR = "0.26.0";
const PYDANTIC = "2.14.4";
const INSTALLED = packagePath(".cache", `harbor-${HARBOR}`);
const PYTHON = join(INSTALLED, "env/bin/python");

const run = promisify(execFile);

/** Runs Harbor's own validator. The first call installs it, which needs micromamba. */
export async function validateWithHarbor(
  trajectory: unknown,
): Promise<{ ok: boolean; output: string }> {
  if (!existsSync(PYTHON)) await install();
  const folder = await mkdtemp(join(tmpdir(), "pawl-harbor-"));
  const file = join(folder, "trajectory.json");
  try {
    await writeFile(file, JSON.stringify(trajectory));
    return await new Promise((resolve) => {
      const args = ["-I", "-m", "harbor.utils.trajectory_validator", file];
      execFile(PYTHON, args, (error, stdout, stderr) =>
        resolve({ ok: error === null, output: stdout + stderr }),
      );
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A conda prefix cannot be moved, so a link marks the finished one. The first link wins a race. */
async function install(): Promise<void> {
  await mkdir(packagePath(".cache"), { recursive: true });
  const staging = await mkdtemp(`${INSTALLED}-`);
  const prefix = join(staging, "env");
  const pip = (...args: string[]) =>
    run(join(prefix, "bin/python"), ["-m", "pip", "install", "--quiet", "--no-compile", ...args]);
  try {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    await run("micromamba", ["create", "-qy", "-p", prefix, ...channel, "python=3.12", "pip"]);
    // Of Harbor's many dependencies, the validator needs only this one.
    await pip(`pydantic==${PYDANTIC}`);
    await pip("--no-deps", `harbor==${HARBOR}`);
    await symlink(basename(staging), INSTALLED);
  } catch (error) {
    await rm(staging, { recursive: true, force: true });
    if (!existsSync(PYTHON)) throw error;
  }
}
