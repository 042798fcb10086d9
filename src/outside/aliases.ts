import { isObject } from "../models/json.js";

/** A new process gives its jobs new names. The model goes on hearing and saying the old ones. */
export class Aliases {
  private readonly newer = new Map<string, string>();
  private readonly older = new Map<string, string>();

  add(old: string, now: string): void {
    this.newer.set(old, now);
    this.older.set(now, old);
  }

  forProgram<T>(value: T): T {
    return rename(value, this.newer);
  }

  forModel<T>(value: T): T {
    return rename(value, this.older);
  }
}

function rename<T>(value: T, names: ReadonlyMap<string, string>): T {
  if (names.size === 0) return value;
  const escaped = [...names.keys()].map((name) => name.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<!\\w)(${escaped.join("|")})(?!\\w)`, "g");
  const visit = (part: unknown): unknown => {
    if (typeof part === "string") return part.replace(pattern, (name) => names.get(name) ?? name);
    if (Array.isArray(part)) return part.map(visit);
    if (!isObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, inner]) => [key, visit(inner)]));
  };
  return visit(value) as T;
}
