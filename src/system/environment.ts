export type Environment = Readonly<Record<string, string | undefined>>;

/** Those of `names` that have a value. */
export function pickVariables(names: readonly string[], from: Environment): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (from[name] ? [[name, from[name]]] : [])));
}
