import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../src/system/paths.js";
import { inventive, obedient } from "../support/evolving.js";
import { startModelServer } from "../support/model-server.js";

export const FORMATS = packagePath("test/upgrade/formats");
export const releasedFormats = () => readdirSync(FORMATS);

/** A stored run names its models' address, so the port can never change. */
export function startStoredModels() {
  const isOptimizer = ({ tools }) => tools.some((tool) => tool.function.name === "propose");
  return startModelServer((request) => (isOptimizer(request) ? inventive : obedient)(request), {
    port: 9741,
  });
}

/** Copies the build to another folder. `change` may edit it there before its library is loaded. */
export async function copyOfBuild(folder, change = () => {}) {
  for (const name of ["dist", "scripts", "package.json"])
    cpSync(packagePath(name), join(folder, name), { recursive: true });
  symlinkSync(packagePath("node_modules"), join(folder, "node_modules"));
  change();
  return import(pathToFileURL(join(folder, "dist/src/client/index.js")).href);
}

/** All that a user can read of an ended run. */
export async function readEverything(pawl, id) {
  const { episodes } = await pawl.episodes(id);
  const all = {
    status: await pawl.status(id),
    findings: (await pawl.findings(id)).findings,
    journals: await Promise.all(episodes.map((episode) => pawl.episode(episode.id))),
  };
  return JSON.parse(JSON.stringify(all));
}
