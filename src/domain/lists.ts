const NAMED = 5;

/** The first few names, and a count of the rest. */
export function firstFew(names: readonly string[], named = NAMED): string {
  const more = names.length > named ? ` and ${names.length - named} more` : "";
  return names.slice(0, named).join(", ") + more;
}
