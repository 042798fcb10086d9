import { DEPENDENCIES } from "../../sandbox/dependencies.js";

/** What a test command can be chosen by. */
export type Project = {
  /** The test files that the commit changed. */
  tests: readonly string[];
  /** A manifest's text, or an empty one. */
  manifest(path: string): string;
};

/** How one language's projects are laid out, installed and tested. Scripts are bash, run in /app. */
export type Ecosystem = {
  language: string;
  /** Programs that must be on the user's PATH. */
  programs: readonly string[];
  /** One of these is at the root of such a project. */
  markers: readonly string[];
  source: RegExp;
  /** Files that hold tests, as opposed to their helpers and data. */
  test: RegExp;
  /** Files that decide which dependencies are installed. */
  manifest: RegExp;
  /** Each matches the start of a declaration, and captures its `name`. */
  declarations: readonly RegExp[];
  /** What the set-up step needs from the host to reach its registry. */
  registry: { variables: RegExp; files: readonly string[] };
  setup: {
    before?: string;
    /** What `--setup` replaces. */
    install: string;
    after?: string;
  };
  /** For the agent and the tests, which have no network. */
  variables: Record<string, string>;
  beforeTests?: string;
  afterTests?: string;
  /** Nothing, if the project's test runner is not known. */
  testCommand(project: Project): string | undefined;
};

/** A script that puts `program` first on PATH, with `flags`, and after running `prelude`. */
export function wrap(program: string, { prelude = "", flags = "" }): string {
  return `real=$(command -v ${program})
{ echo '#!/bin/bash'; echo '${prelude}'; printf 'exec %q ${flags} "$@"\\n' "$real"; } >${DEPENDENCIES}/bin/${program}
chmod +x ${DEPENDENCIES}/bin/${program}`;
}

/** For caches that must be writable: copies an installed one to where `variable` points, once. */
export function copyOnFirstUse(folder: string, variable: string): string {
  return `[ -e "$${variable}" ] || cp -R ${DEPENDENCIES}/${folder} "$${variable}"`;
}
