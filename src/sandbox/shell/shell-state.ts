/** The state of the persistent shell: how it is read, and how it is put back. */

import { z } from "zod";
import { quote } from "../../system/shell.js";

/** Prints the parts of a `Dump`, with \x01 on a line between them. */
export const DUMP_STATE = [
  "builtin declare -p",
  "builtin declare -f",
  "builtin alias -p; builtin trap -p; builtin umask -p",
  "builtin ulimit -a",
  `builtin printf '%q ' - "$@"`,
  `builtin printf '%q\\n' "\${DIRSTACK[@]}"`,
].join("; builtin printf '\\n\\1\\n'; ");

/** Variables that change by themselves, or that bash alone sets. */
const VOLATILE =
  /^(_|__pawl\w*|BASH_\w+|BASHPID|S?RANDOM|SECONDS|EPOCH\w+|LINENO|PIPESTATUS|DIRSTACK|GROUPS|PPID)$/;
const OPTIONS = { BASHOPTS: ["shopt -s", "shopt -u"], SHELLOPTS: ["set -o", "set +o"] } as const;

/** Before bash 5.2, a value's line breaks are printed as they are. */
const DECLARATION =
  /^declare -\S+ (\w+)(?:[^"'\n]|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')*\n/gms;

/** Each variable's declaration under its name, and the other parts under names that no variable has. */
export type Dump = ReadonlyMap<string, string>;

/**
 * How a shell differs from a new one, so that the task's own variables, which may be keys, are never
 * stored. Null is a variable that was unset.
 */
export const shellStateSchema = z.object({
  directory: z.string(),
  changes: z.record(z.string(), z.string().nullable()),
});
export type ShellState = z.infer<typeof shellStateSchema>;

const PARTS = ["-functions", "-settings", "-limits", "-arguments", "-stack"] as const;

export function parseDump(text: string): Dump {
  const [variables = "", ...parts] = text.split("\n\x01\n");
  const dump = new Map<string, string>();
  for (const [declaration, name = ""] of variables.matchAll(DECLARATION)) {
    if (!VOLATILE.test(name)) dump.set(name, declaration);
  }
  for (const [index, name] of PARTS.entries()) dump.set(name, parts[index] ?? "");
  return dump;
}

export function changesBetween(before: Dump, after: Dump): ShellState["changes"] {
  const names = [...new Set([...before.keys(), ...after.keys()])];
  const changed = names.filter((name) => before.get(name) !== after.get(name));
  return Object.fromEntries(changed.map((name) => [name, after.get(name) ?? null]));
}

/** The commands that take a shell from `now` to `state`. `fresh` is how a new shell stands. */
export function scriptFor(state: ShellState, fresh: Dump, now: Dump): string {
  const wanted = new Map(fresh);
  for (const [name, text] of Object.entries(state.changes)) {
    if (text === null) wanted.delete(name);
    else wanted.set(name, text);
  }
  const changes = changesBetween(now, wanted);
  const part = (name: (typeof PARTS)[number], script: (text: string) => string[]): string[] =>
    name in changes ? script(changes[name] ?? "") : [];
  const switches = (name: keyof typeof OPTIONS): string[] => {
    const [on, off] = OPTIONS[name];
    const listed = (dump: Dump): string[] =>
      /"(.+)"/.exec(dump.get(name) ?? "")?.[1]?.split(":") ?? [];
    return [
      ...listed(now).map((option) => `builtin ${off} ${option}`),
      ...listed(wanted).map((option) => `builtin ${on} ${option}`),
    ];
  };
  const variables = Object.entries(changes).filter(
    ([name]) => /^\w/.test(name) && name !== "PWD" && !(name in OPTIONS),
  );
  const oldDirectory = wanted.get("OLDPWD");
  return [
    "builtin set +eu",
    ...switches("BASHOPTS"),
    `builtin cd -- ${quote(state.directory)}`,
    ...part("-stack", (text) => [
      "builtin dirs -c",
      ...text
        .split("\n")
        .slice(1, -1)
        .reverse()
        .map((path) => `builtin pushd -n -- ${path}`),
    ]),
    `builtin unset -v OLDPWD\n${oldDirectory ?? ""}`,
    ...variables.map(
      ([name, text]) => `builtin unset -n ${name}; builtin unset -v ${name}\n${text ?? ""}`,
    ),
    ...part("-limits", (text) =>
      [...text.matchAll(/(-\w)\) (\w+)$/gm)].map(
        ([, flag, value]) => `builtin ulimit -S ${flag} ${value}`,
      ),
    ),
    ...part("-arguments", (text) => [`builtin set -- ${text.slice(2)}`]),
    ...part("-functions", (text) => [
      ...(now.get("-functions")?.match(/^\S+(?= \(\) $)/gm) ?? []).map(
        (name) => `builtin unset -f ${quote(name)}`,
      ),
      text,
    ]),
    ...part("-settings", (text) => ["builtin unalias -a", text]),
    ...switches("SHELLOPTS"),
  ].join("\n");
}
