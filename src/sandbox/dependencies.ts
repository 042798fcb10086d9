import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { cacheDirectory } from "../system/paths.js";
import { UnusableTaskError } from "./sandbox.js";

/** Where a mined task's sandboxes find what its set-up step installed. Its `bin` leads PATH. */
export const DEPENDENCIES = "/dependencies";

/** The two members of an installation's folder. The set-up step can write only to the first. */
export const INSTALLED_FILES = "files";
export const INSTALLATION_RECORD = "installation.json";

const recordSchema = z.object({ toolchains: z.array(z.string()), hidden: z.array(z.string()) });

/** Host paths. A task names its installation by hash, so it cannot ask for any of its own choice. */
export type Installation = z.infer<typeof recordSchema> & { directory: string };

/** `settings` are the package managers' files on the host, which only the set-up step sees. */
export type Installing = Installation & { settings: readonly { source: string; target: string }[] };

export function installationsFolder(): string {
  return join(cacheDirectory(), "dependencies");
}

export function readInstallation(key: string): Installation {
  const folder = join(installationsFolder(), key);
  const path = join(folder, INSTALLATION_RECORD);
  if (!existsSync(path)) {
    throw new UnusableTaskError(
      `its dependencies are not in ${folder}; run \`pawl tasks mine\` again on this machine`,
    );
  }
  const record = recordSchema.parse(JSON.parse(readFileSync(path, "utf8")));
  const lost = record.toolchains.find((root) => !existsSync(root));
  if (lost) throw new UnusableTaskError(`its toolchain ${lost} is gone; mine the task again`);
  return { ...record, directory: join(folder, INSTALLED_FILES) };
}
