import { modelRoles } from "../domain/config.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { RunSpec } from "../domain/run.js";
import { secretVariables } from "../models/keys.js";
import { dockerVariables } from "../sandbox/docker/engine.js";
import type { ClientContext } from "./context.js";
import { hiddenPaths } from "./hidden-paths.js";
import { printsOf } from "./key-prints.js";

type Essentials = Pick<RunSpec, "kind" | "sandbox" | "harnesses"> & {
  config: Omit<RunSpec["config"], "probeBudget"> & { probeBudget?: number | undefined };
};

/** A run's specification, with all that follows from its configuration and this machine. */
export function specOf(
  { home, environment }: ClientContext,
  { config, ...given }: Essentials & Partial<Omit<RunSpec, keyof Essentials>>,
  harnesses: readonly HarnessFiles[] = [],
): RunSpec {
  const keys = modelRoles(config).flatMap(([, settings]) => secretVariables(settings));
  const allowed = config.sandbox.allowEnv.filter((name) => environment[name]);
  const variables = [...new Set([...keys, ...allowed])];
  const texts = harnesses.flatMap(Object.values).filter((file) => typeof file === "string");
  return {
    config: { ...config, probeBudget: config.probeBudget ?? 0 },
    repeats: 1,
    reservedEpisodes: 0,
    estimatedEpisodes: 0,
    rejected: [],
    docker: given.sandbox === "docker" ? dockerVariables(environment) : {},
    variables,
    keyPrints: printsOf(environment, variables, texts),
    hidden: hiddenPaths(home, config),
    ...given,
  };
}
