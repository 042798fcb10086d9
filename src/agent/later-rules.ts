import ignore, { type Ignore } from "ignore";
import type { Rule } from "../executors/layout.js";

const WORD = /[^\s"'`;&|<>()=]+/g;
/** Longer words are the contents of a file that is being written. */
const MAX_PATH_CHARACTERS = 400;

/** Rules for a part of the repository. Each comes once, after a command that names such a path. */
export class LaterRules {
  private waiting: (Rule & { matcher: Ignore })[];

  constructor(rules: readonly Rule[]) {
    this.waiting = rules.map((rule) => ({ ...rule, matcher: ignore().add(rule.globs ?? []) }));
  }

  /** Text to add to the command's output. */
  dueAfter(command: string): string {
    const paths = this.waiting.length > 0 ? pathsIn(command) : [];
    const due = this.waiting.filter(({ matcher }) => paths.some((path) => matcher.ignores(path)));
    this.waiting = this.waiting.filter((rule) => !due.includes(rule));
    return due.map(({ path, text }) => `\n\n[The rules in ${path} apply here]\n${text}`).join("");
  }
}

/** A word may name a folder. An absolute one begins with a working directory of any depth. */
function pathsIn(command: string): string[] {
  return [...new Set(command.match(WORD))]
    .filter((word) => word.length <= MAX_PATH_CHARACTERS)
    .flatMap((word) => {
      const names = word.split("/").filter((name) => !/^\.*$/.test(name));
      const tails = word.startsWith("/") ? names.map((_, at) => names.slice(at)) : [names];
      return tails.flatMap((tail) => [tail.join("/"), `${tail.join("/")}/`]);
    })
    .filter(ignore.isPathValid);
}
