import { isObject } from "../models/json.js";

/** No program has this tool, so a call of it runs no hook and leaves only its id in the conversation. */
export const CUE_TOOL = "pawl_cue";
/** Claude Code lists the tools that were called, beside a summary or a subagent's report. */
const LISTED_CUE = new RegExp(`, ${CUE_TOOL}\\b|\\b${CUE_TOOL}\\b(, )?`, "g");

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
    return rewrite(rename(value, this.older), (text) => text.replace(LISTED_CUE, ""));
  }
}

function rename<T>(value: T, names: ReadonlyMap<string, string>): T {
  if (names.size === 0) return value;
  const escaped = [...names.keys()].map((name) => name.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<!\\w)(${escaped.join("|")})(?!\\w)`, "g");
  return rewrite(value, (text) => text.replace(pattern, (name) => names.get(name) ?? name));
}

function rewrite<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (Array.isArray(value)) return value.map((part) => rewrite(part, change)) as T;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, part]) => [key, rewrite(part, change)]);
  return Object.fromEntries(entries) as T;
}
