import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { isMap, isScalar } from "yaml";
import { type Config, configSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { OUTSIDE_OPTIMIZER } from "../domain/seat.js";
import { optimizerOutputLimit } from "../models/limits.js";
import { readYaml } from "../system/yaml.js";
import { explain, findContradiction, type Path, valueAt } from "./config-problems.js";

/** Reads `pawl.yaml`. Paths in the result are absolute. `defaults` stand for missing keys. */
export async function loadConfig(file: string, defaults: object = {}): Promise<Config> {
  const { value, document, at } = await readYaml(file);
  const locate = (path: Path): string => {
    const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
    const keys = isMap(parent) ? parent.items.map(({ key }) => key).filter(isScalar) : [];
    const offset = keys.find(({ value }) => value === path.at(-1))?.range?.[0];
    return offset === undefined && path.length > 1 ? locate(path.slice(0, -1)) : at(offset);
  };
  const isMapping = value === null || isMap(document.contents);
  return parseConfig(
    isMapping ? Object.assign({}, defaults, value) : value,
    dirname(resolve(file)),
    locate,
  );
}

/** Checks settings that a program supplies. Relative paths start from `directory`. */
export function parseConfig(
  value: unknown,
  directory: string,
  locate: (path: Path) => string = () => "configuration",
): Config {
  const parsed = configSchema.safeParse(value);
  if (!parsed.success) {
    const problems = parsed.error.issues.flatMap((issue) => explain(issue, [], value));
    throw new InputError(problems.map(({ path, text }) => `${locate(path)}: ${text}`).join("\n"));
  }
  const config = parsed.data;
  // The adaptive search cannot take back the outcomes that it has weighed, as a new grader needs.
  if (config.grader?.rounds && valueAt(value, ["protocol"]) === undefined)
    config.protocol = "paper";
  const contradiction = findContradiction(config);
  if (contradiction) throw new InputError(`${locate(contradiction.path)}: ${contradiction.text}`);

  const absolute = (path: string): string =>
    resolve(directory, path.replace(/^~(?=\/|$)/, homedir()));
  const { tasks, harness, grader, executor, optimizer, sandbox } = config;
  return {
    ...config,
    // An outside agent's harness is not Pawl's to change.
    selfEvolution: config.selfEvolution && optimizer?.model !== OUTSIDE_OPTIMIZER,
    tasks:
      typeof tasks === "string"
        ? absolute(tasks)
        : {
            train: absolute(tasks.train),
            validation: absolute(tasks.validation),
            test: absolute(tasks.test),
            ood: tasks.ood && absolute(tasks.ood),
            rollback: tasks.rollback && absolute(tasks.rollback),
          },
    harness: harness && absolute(harness),
    grader: grader && {
      ...grader,
      file: absolute(grader.file),
      anchors: grader.anchors.map(absolute),
      locked: grader.locked.map(absolute),
      outputs: grader.outputs.map(absolute),
    },
    executor:
      typeof executor?.agent === "object" && executor.agent.path
        ? { ...executor, agent: { ...executor.agent, path: absolute(executor.agent.path) } }
        : executor,
    optimizer: optimizer && {
      ...optimizer,
      maxOutputTokens: optimizer.maxOutputTokens ?? optimizerOutputLimit(optimizer),
      harness: optimizer.harness && absolute(optimizer.harness),
    },
    sandbox: { ...sandbox, toolchains: sandbox.toolchains.map(absolute) },
  };
}
