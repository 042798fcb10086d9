/** Says what is wrong with a configuration, in its author's terms. */
import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";
import { type Config, configSchema, modelRoles, settingOf } from "../domain/config.js";
import { OUTSIDE_OPTIMIZER } from "../domain/seat.js";

export type Path = readonly PropertyKey[];
type Problem = { path: Path; text: string };

export function findContradiction(config: Config): Problem | undefined {
  if (config.grader?.rounds && config.protocol === "adaptive") {
    const text =
      "a grader that evolves needs protocol: paper. To keep it as it is, set grader.rounds: 0.";
    return { path: ["protocol"], text };
  }
  const rollsBack = config.grader?.rounds && config.grader.guards.rollback;
  if (typeof config.tasks !== "string" && config.tasks.rollback && !rollsBack) {
    const text = "tasks.rollback has no effect unless a grader evolves, with its rollback on.";
    return { path: ["tasks", "rollback"], text };
  }
  if (config.split && typeof config.tasks !== "string") {
    return { path: ["split"], text: "split has no effect when tasks names a path for each split." };
  }
  if (config.searchEpisodes !== undefined && config.protocol === "paper") {
    return {
      path: ["searchEpisodes"],
      text: "searchEpisodes has no effect under protocol: paper.",
    };
  }
  if (config.optimizer?.model === OUTSIDE_OPTIMIZER) {
    const needsModel = config.optimizer.harness
      ? "optimizer.harness"
      : ["ahe", "harnessx"].includes(config.host) && "host";
    const text = `this ${needsModel} needs a model as optimizer, not ${OUTSIDE_OPTIMIZER}.`;
    if (needsModel) return { path: needsModel.split("."), text };
  }
  if (config.qa && !config.qa.model && config.qa.baseUrl)
    return { path: ["qa"], text: "qa.model is missing." };
  for (const [role, settings] of modelRoles(config)) {
    const key = settingOf(role);
    const path = key.split(".");
    if (/\/(chat\/completions|messages|responses)\/?$/.test(settings.baseUrl ?? "")) {
      return {
        path: [...path, "baseUrl"],
        text: `${key}.baseUrl must end before the route, as in http://127.0.0.1:8000/v1.`,
      };
    }
    if (settings.model.startsWith("openai-compatible/") && !settings.baseUrl) {
      return { path, text: `${key}.baseUrl is needed, such as http://127.0.0.1:8000/v1.` };
    }
  }
  return undefined;
}

export function explain(issue: z.core.$ZodIssue, within: Path, root: unknown): Problem[] {
  const path = [...within, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => unknownKey(path, key));
  }
  const value = valueAt(root, path);
  // Of a union's alternatives, a mapping can only have meant the last.
  if (issue.code === "invalid_union" && typeof value === "object" && value !== null) {
    const inner = issue.errors.at(-1)?.flatMap((nested) => explain(nested, path, root)) ?? [];
    if (inner.length > 0) return inner;
  }
  const name = path.join(".") || "the file";
  const text =
    value === undefined && typeof valueAt(root, path.slice(0, -1)) === "object"
      ? `${name} is missing.`
      : `${name}: ${issue.message}`;
  return [{ path, text }];
}

function unknownKey(parent: Path, key: string): Problem {
  const known = keysAt(parent);
  const lowered = key.toLowerCase().replace(/[-_]/g, "");
  const nearest = closest(
    lowered,
    known.map((name) => name.toLowerCase()),
  );
  const suggestion = known.find((name) => name.toLowerCase() === nearest);
  const hint =
    distance(lowered, nearest) <= Math.max(3, nearest.length / 2)
      ? `Did you mean "${suggestion}"?`
      : `The nearest is "${suggestion}", of ${known.join(", ")}.`;
  const path = [...parent, key];
  return { path, text: `unknown setting "${path.join(".")}". ${hint}` };
}

function keysAt(path: Path): string[] {
  type Node = { properties?: Record<string, Node>; anyOf?: Node[] };
  const propertiesOf = (node?: Node): Record<string, Node> =>
    (node?.anyOf?.at(-1) ?? node)?.properties ?? {};
  const root = z.toJSONSchema(configSchema, { unrepresentable: "any" }) as Node;
  return Object.keys(
    path.reduce((keys, key) => propertiesOf(keys[String(key)]), propertiesOf(root)),
  );
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, key) => (value as Record<PropertyKey, unknown> | null)?.[key], root);
}
