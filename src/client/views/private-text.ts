import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import { cacheDirectory, packagePath } from "../../system/paths.js";
import type { ClientContext } from "../context.js";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
/** A shorter value, such as `true` or `none`, is no key, and would blank out ordinary words. */
const SHORTEST_KEY = 8;

export type PrivateText = { keys: string[]; paths: string[]; addresses: string[] };

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value ? Object.values(value).flatMap(stringsIn) : [];
}

export async function readPrivateText(
  { store, home, environment }: ClientContext,
  run: string,
): Promise<PrivateText> {
  const { config, hidden, mining, docker, variables } = await store.runs.spec(run);
  const configured = stringsIn([config, hidden, mining, docker]);
  const paths = configured.filter(isAbsolute);
  const folders = [home, homedir(), process.cwd(), packagePath(), cacheDirectory()];
  // A folder such as /tmp or /usr tells nothing of this machine, and tasks have them too.
  const parents = paths.map(dirname).filter((parent) => dirname(parent) !== "/");
  return {
    keys: Object.entries(environment)
      .filter(([name]) => variables.includes(name) || SECRET_NAME.test(name))
      .map(([, value]) => value ?? "")
      .filter((value) => value.length >= SHORTEST_KEY),
    paths: [...paths, ...parents, ...folders].filter((path) => path !== "/"),
    addresses: configured.filter((text) => /^\w+:\/\//.test(text)),
  };
}
