/** OpenCode searches, and opens skills, with ripgrep. It would download that on first use. */
import { existsSync } from "node:fs";
import which from "which";
import { InputError } from "../../domain/errors.js";
import { cachedProgram, installFromConda } from "../../system/conda.js";

/** conda-forge's comes first, since a distribution's needs libraries that an image may lack. */
export function findRipgrep(): string {
  const found = [cachedProgram("rg"), which.sync("rg", { nothrow: true })].find(
    (path) => path && existsSync(path),
  );
  if (found) return found;
  throw new InputError(
    "executor.agent: OpenCode needs ripgrep. Put `rg` on PATH, or `micromamba` for Pawl to install it with.",
  );
}

export async function installRipgrep(): Promise<void> {
  // If this fails, the one on PATH may serve.
  await installFromConda("ripgrep", "rg").catch(() => undefined);
  findRipgrep();
}
