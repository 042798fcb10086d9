import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { createCondaPrefix } from "../../src/system/conda.js";
import { installOnce } from "../../src/system/install-once.js";
import { packagePath } from "../../src/system/paths.js";
import { run } from "../support.js";

export type PythonPeer = { name: string; pip: readonly string[]; conda?: readonly string[] };

async function inCache(
  name: string,
  install: (prefix: string) => Promise<unknown>,
): Promise<string> {
  return realpath(await installOnce(packagePath(".cache", name), install));
}

/** The prefix of a Python 3.12 that has the peer. The first call installs it, with micromamba. */
export function installPeer({ name, pip, conda = [] }: PythonPeer): Promise<string> {
  return inCache(name, async (prefix) => {
    await createCondaPrefix(prefix, ["python=3.12", "uv", ...conda]);
    await run(join(prefix, "bin/uv"), ["pip", "install", "--quiet", "--python", prefix, ...pip]);
  });
}

/** A folder whose `node_modules` has the packages. None of their scripts runs. */
export function installFromNpm(name: string, packages: readonly string[]): Promise<string> {
  const options = ["--ignore-scripts", "--no-audit", "--no-fund"];
  return inCache(name, (prefix) =>
    run("npm", ["install", "--prefix", prefix, ...options, ...packages]),
  );
}
