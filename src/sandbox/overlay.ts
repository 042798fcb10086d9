/** Lays a harness into a task's working directory, and takes it out again before grading. */

import { posix } from "node:path";
import {
  ancestorsOf,
  type FileTree,
  globSource,
  type Overlay,
  rootAmong,
  textFile,
} from "../domain/files.js";
import { quote } from "../system/shell.js";
import type { Sandbox } from "./sandbox.js";

/** Holds the harness under `new`, the task's own copies under `old`, and lists of paths. */
const STASH = "/pawl-harness";
/** A link to the working directory, for text that must name it before a sandbox exists. */
export const PROJECT = `${STASH}/project`;

const SECONDS = 300;

const PRELUDE = `
export PATH=/usr/local/bin:/usr/bin:/bin
S=${STASH}
cd "$1" || exit
each() { xargs -0 -r "$@"; }
`;

/** `$2` is a folder that the task itself offers, and the rest are the tests of `find`. */
const LAY = `${PRELUDE}
set -e
ln -s "$PWD" ${PROJECT}
mkdir $S/old $S/probe
chmod --reference=. $S/old
{
  find . -regextype posix-extended -xdev \\( -name .git -o -name node_modules -o -samefile $S \\) -prune \\
    -o \\( "\${@:3}" \\) -prune -printf '%P\\0' 2>/dev/null || true
  while IFS= read -rd '' path; do
    if [[ -e $path || -L $path ]]; then printf '%s\\0' "$path"; fi
  done <$S/replaced
} | sort -zu >$S/moved
while IFS= read -rd '' path; do
  [[ -e $path ]] || printf '%s\\0' "$path"
done <$S/folders >$S/made
each cp -a --parents -t $S/old -- <$S/moved
each rm -rf -- <$S/moved

# A file system in memory lists files in the order of their making, or against it.
: >$S/probe/1; : >$S/probe/2
if [[ $(find $S/probe -type f -printf %f) == 12 ]]; then list=forwards; else list=backwards; fi
(cd $S/new && each cp -P --parents -t "$1" -- <$S/$list)
each touch -h -r $S/replaced -- <$S/forwards
if [[ $2 && ! -e $2 && -e $S/old/$2 ]]; then (cd $S/old && cp -a --parents -t "$1" -- "$2"); fi

# To git, the harness is no change, and \`git stash\` leaves it alone.
if [[ -f .git/index ]] && mkdir -p .git/info && touch .git/info/exclude; then
  cp -a --parents -t $S/old .git/index .git/info/exclude
  cat $S/ignored >>.git/info/exclude
  each git --literal-pathspecs ls-files -z -- <$S/moved | git update-index --skip-worktree -z --stdin || true
  cp -a --parents -t $S/new .git/index .git/info/exclude
  printf '%s\\0' .git/index .git/info/exclude >>$S/loose
fi
`;

/** A page or a script that the agent has changed is its work. The rest is the task's again. */
const LIFT = `${PRELUDE}
{
  cat $S/owned
  while IFS= read -rd '' path; do
    if [[ -L $path ]] || { [[ -e $path ]] && { [[ ! $path -nt $S/new/$path ]] || cmp -s "$path" "$S/new/$path"; }; }; then
      printf '%s\\0' "$path"
    else
      rm -rf -- "$S/old/$path"
    fi
  done <$S/loose
} | each rm -rf --
sort -zr $S/made | each rmdir --ignore-fail-on-non-empty --
cp -a --no-clobber $S/old/. .
`;

/** To be uploaded as the sandbox opens. */
export function overlayUploads(overlay: Overlay): Record<string, FileTree> {
  return { [STASH]: prepare(overlay) };
}

function prepare({ files, names, removed, order = [] }: Overlay): FileTree {
  const rank = new Map(order.map((path, index) => [path, index]));
  const paths = files
    .map(({ path }) => path)
    .sort((a, b) => (rank.get(a) ?? rank.size) - (rank.get(b) ?? rank.size));
  const owned = new Set(paths.flatMap((path) => rootAmong(names, path) ?? []));
  const loose = paths.filter((path) => !rootAmong(names, path));
  const folders = new Set([...owned, ...loose].flatMap(ancestorsOf));

  const lists = {
    forwards: paths,
    backwards: paths.toReversed(),
    replaced: [...loose, ...removed],
    owned: [...owned],
    loose,
    folders: [...folders],
  };
  const patterns = [...owned, ...loose].map((path) => `/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  return [
    { kind: "directory", path: "new", mode: 0o755 },
    ...files.map((entry) => ({ ...entry, path: `new/${entry.path}` })),
    ...Object.entries(lists).map(([name, list]) =>
      textFile(name, list.map((path) => `${path}\0`).join("")),
    ),
    textFile("ignored", `\n${patterns.join("\n")}\n`),
  ];
}

export async function layOverlay(
  sandbox: Sandbox,
  { names, removedGlobs = [] }: Overlay,
  offered: string | undefined,
): Promise<void> {
  const tests = [
    ...names.flatMap((name) => ["-o", "-name", name]),
    ...removedGlobs.flatMap((glob) => ["-o", "-regex", `\\./${globSource(glob)}`]),
  ].slice(1);
  const kept = offered
    ? posix.relative(sandbox.workdir, posix.resolve(sandbox.workdir, offered))
    : "";
  const { exitCode, output } = await sandbox.run(
    script(LAY, [sandbox.workdir, kept, ...tests]),
    SECONDS,
  );
  if (exitCode === 0) return;
  throw new Error(
    `The harness cannot be laid into ${sandbox.workdir}: ${output.trim().slice(-500)}`,
  );
}

/** An agent that spoils this only adds to its own changes, so no failure is an error. */
export async function liftOverlay(sandbox: Sandbox): Promise<void> {
  await sandbox.run(script(LIFT, [sandbox.workdir]), SECONDS);
}

function script(code: string, args: readonly string[]): string {
  return `/usr/bin/env -i /bin/bash -c ${[code, "overlay", ...args].map(quote).join(" ")}`;
}
