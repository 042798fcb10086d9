import { appendFileSync, chmodSync, existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import envPaths from "env-paths";

const packageRoot = dirname(createRequire(import.meta.url).resolve("pawl/package.json"));

export const VERSION: string = createRequire(import.meta.url)("pawl/package.json").version;

/** A file of the installed package, whether this code runs from `src` or from `dist`. */
export function packagePath(...segments: string[]): string {
  return join(packageRoot, ...segments);
}

/** Says so if the package has been moved or removed under this process, which still loads from it. */
export function missingInstall(): string | undefined {
  if (existsSync(packagePath("package.json"))) return undefined;
  return `Pawl is no longer installed at ${packageRoot}: resume the run from where it is now, after restarting any shared workers`;
}

export function defaultHome(): string {
  return resolve(process.env.PAWL_HOME || join(homedir(), ".pawl"));
}

/** Holds downloaded programs, which every home shares and which can be fetched again. */
export function cacheDirectory(): string {
  return resolve(process.env.PAWL_CACHE || envPaths("pawl", { suffix: "" }).cache);
}

/** Creates the file for its owner alone, or makes it so. Its folder may be one that others can read. */
export function makePrivate(file: string): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  // Only a new file is opened, since closing one drops this process's locks on it.
  if (!stats) appendFileSync(file, "", { mode: 0o600 });
  else if (stats.mode & 0o077 && stats.uid === process.geteuid?.()) chmodSync(file, 0o600);
}
