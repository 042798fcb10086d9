import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import { cacheDirectory, packagePath } from "../../system/paths.js";
import type { ClientContext } from "../context.js";
import { findPrinted, keysOf } from "../key-prints.js";

export type PrivateText = {
  /** The keys to take out of a text: this shell's, and those of the shell that started the run. */
  keysIn(text: string): string[];
  paths: string[];
  addresses: string[];
};

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

export async function readPrivateText(
  { store, home, environment }: ClientContext,
  run: string,
): Promise<PrivateText> {
  const { config, hidden, mining, docker, variables, keyPrints = [] } = await store.runs.spec(run);
  const keys = keysOf(environment, variables);
  const configured = stringsIn([config, hidden, mining, docker]);
  const paths = configured.filter(isAbsolute);
  const folders = [home, homedir(), process.cwd(), packagePath(), cacheDirectory()];
  // A folder such as /tmp or /usr tells nothing of this machine, and tasks have them too.
  const parents = paths.map(dirname).filter((parent) => dirname(parent) !== "/");
  return {
    keysIn: (text) => [...keys, ...findPrinted(text, keyPrints)],
    paths: [...paths, ...parents, ...folders].filter((path) => path !== "/"),
    addresses: configured.filter((text) => /^\w+:\/\//.test(text)),
  };
}
