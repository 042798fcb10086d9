import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import which from "which";
import type { OutsideAgent } from "../domain/agent-settings.js";
import { InputError } from "../domain/errors.js";
import { adapterFor } from "../executors/index.js";
import type { Environment } from "../system/environment.js";
import { keepVersion } from "./version.js";

const SETTING = "executor.agent";

/**
 * The agent with `path` set to what is mounted in its sandboxes, and its `digest`. A run stores this, since the
 * service may have another PATH. No path in `hidden` may show through it.
 */
export async function locateProgram(
  agent: OutsideAgent,
  environment: Environment,
  hidden: readonly string[],
): Promise<OutsideAgent> {
  if (process.platform !== "linux") {
    throw new InputError(
      `${SETTING}: an outside agent needs Pawl to run on Linux, since the host's programs are mounted in the sandbox.`,
    );
  }
  const given = agent.path && (await existing(agent.path));
  const path = (await findMount(agent, given, environment)) ?? given;
  if (!path) return agent;
  for (const secret of await Promise.all(hidden.filter(existsSync).map((at) => realpath(at)))) {
    if (!contains(path, secret) && !contains(secret, path)) continue;
    throw new InputError(
      `${SETTING}.path: ${path} would show the agent ${secret}, which it may not see. Give the program a folder of its own.`,
    );
  }
  return { ...agent, path, digest: await keepVersion(path) };
}

async function findMount(
  agent: OutsideAgent,
  given: string | undefined,
  environment: Environment,
): Promise<string | undefined> {
  const { title, program } = adapterFor(agent);
  if (!program) return undefined;
  const advice = `Install it with \`npm install -g ${program.npmPackage}\`, or set ${SETTING}: { name: ${agent.name}, path: FILE }.`;
  const found = given ?? (await which(program.name, { path: environment.PATH, nothrow: true }));
  if (!found) throw new InputError(`${SETTING}: \`${program.name}\` is not on PATH. ${advice}`);
  const mount = await program.mountFor(await realpath(found));
  if (mount && existsSync(mount)) return mount;
  throw new InputError(
    `${SETTING}: ${found} does not lead to a whole Linux build of ${title}. ${advice}`,
  );
}

function existing(path: string): Promise<string> {
  return realpath(path).catch(() => {
    throw new InputError(`${SETTING}.path: ${path} does not exist.`);
  });
}

function contains(directory: string, path: string): boolean {
  return `${path}/`.startsWith(directory.replace(/\/?$/, "/"));
}
