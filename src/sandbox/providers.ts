import { InputError } from "../domain/errors.js";
import type { SandboxSettings } from "../domain/sandbox-settings.js";
import type { Environment } from "../system/environment.js";
import { workingBubblewrap } from "./bubblewrap/program.js";
import { createBubblewrapProvider } from "./bubblewrap/provider.js";
import { Engine } from "./docker/engine.js";
import { createDockerProvider } from "./docker/provider.js";
import type { SandboxKind, SandboxProvider } from "./sandbox.js";

const DOCKER_ADVICE =
  "Start it (`sudo systemctl start docker`, or open Docker Desktop), check that this user may use its socket, or set DOCKER_HOST.";

/** The kind of sandbox to use here, once it has been seen to work. */
export async function resolveSandboxKind(
  settings: SandboxSettings,
  environment?: Environment,
): Promise<SandboxKind> {
  if (settings.kind !== "bubblewrap") {
    const trouble = await (await Engine.fromEnvironment(environment)).trouble();
    if (trouble === undefined) return "docker";
    if (settings.kind === "docker" || process.platform !== "linux") {
      throw new InputError(`${trouble} ${DOCKER_ADVICE}`);
    }
  }
  await workingBubblewrap();
  return "bubblewrap";
}

export type ProviderOptions = {
  kind: SandboxKind;
  settings: SandboxSettings;
  /** PAWL_HOME. A provider reaps only what belongs to its home. */
  home: string;
  /** Host paths that stay invisible even inside a system or toolchain directory. */
  hidden: readonly string[];
  /** Says which Docker engine is meant. Defaults to this process's. */
  environment?: Environment;
};

export function createSandboxProvider(options: ProviderOptions): Promise<SandboxProvider> {
  const { kind, settings, home, hidden, environment } = options;
  return kind === "docker"
    ? createDockerProvider(settings, home, environment)
    : createBubblewrapProvider(settings, home, hidden);
}
