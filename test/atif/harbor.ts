import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { installHarbor } from "../../bench/harbor/runners.js";

/** Runs Harbor's own validator. The first call installs it, which needs micromamba. */
export async function validateWithHarbor(
  trajectory: unknown,
): Promise<{ ok: boolean; output: string }> {
  const python = join(await installHarbor(), "bin/python");
  const folder = await mkdtemp(join(tmpdir(), "pawl-harbor-"));
  const file = join(folder, "trajectory.json");
  try {
    await writeFile(file, JSON.stringify(trajectory));
    return await new Promise((resolve) => {
      const args = ["-I", "-m", "harbor.utils.trajectory_validator", file];
      execFile(python, args, (error, stdout, stderr) =>
        resolve({ ok: error === null, output: stdout + stderr }),
      );
    });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
