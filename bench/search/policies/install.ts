import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packagePath } from "../../../src/system/paths.js";

/** The peer's own folder in `.cache`. An installation that was cut short is done again. */
export async function installOnce(
  name: string,
  install: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = packagePath(".cache", name);
  const marker = join(folder, "installed");
  if (existsSync(marker)) return folder;
  await mkdir(folder, { recursive: true });
  await install(folder);
  await writeFile(marker, "");
  return folder;
}
