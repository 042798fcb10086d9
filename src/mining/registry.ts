import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import type { Installing } from "../sandbox/dependencies.js";
import type { Environment } from "../system/environment.js";
import type { Ecosystem } from "./ecosystems/ecosystem.js";

const NETWORK =
  /^((https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO)$/i;
/** These would send packages to the host's own folders, and not to the task's. */
const LOCATION = /(cache|cache_dir|cache_folder|home|prefix|target|user|_python|environment)$/i;
/** These name a file or a folder that a package manager reads. */
const READS_PATH = /cert|_ca|config_file|userconfig|find_links|constraint/i;
const SECRET = /token|password|secret|auth|key/i;
const SANDBOX_HOME = "/home/agent";

/** What lets a set-up step reach its registry. None of it is stored, or seen by a task. */
export type RegistryAccess = {
  variables: Record<string, string>;
  settings: Installing["settings"];
};

export function registryVariables(ecosystem: Ecosystem, environment: Environment): string[] {
  return Object.keys(environment).filter(
    (name) =>
      environment[name] &&
      !LOCATION.test(name) &&
      (NETWORK.test(name) || ecosystem.registry.variables.test(name)),
  );
}

export function registryAccess(
  ecosystem: Ecosystem,
  environment: Environment,
  userHome: string,
): RegistryAccess {
  const variables = registryVariables(ecosystem, environment).map(
    (name) => [name, environment[name] ?? ""] as const,
  );
  const named = variables
    .filter(([name, value]) => READS_PATH.test(name) && isAbsolute(value))
    .map(([, path]) => path);
  const within = (home: string, path: string): string =>
    path.startsWith("~/") ? join(home, path.slice(2)) : path;
  const settings = [...ecosystem.registry.files, ...named]
    .map((path) => ({ source: within(userHome, path), target: within(SANDBOX_HOME, path) }))
    .filter(({ source }) => existsSync(source));
  return { variables: Object.fromEntries(variables), settings };
}

/** A set-up step's output, fit to be stored. */
export function withoutSecrets(log: string, { variables }: RegistryAccess): string {
  return Object.entries(variables)
    .filter(([name]) => SECRET.test(name))
    .reduce((text, [, value]) => text.replaceAll(value, "***"), log)
    .replace(/:\/\/[^/\s]+@/g, "://***@");
}
