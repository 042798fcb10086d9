import { posix } from "node:path";
import { type Listed, type Listing, linesOf, parseLine, quoteListed } from "./listing.js";
import { StateLostError } from "./sandbox.js";
import type { Inside } from "./shell/inside.js";

/** Gives what a repeated command has `made` under new random names the recorded ones. Says if it did. */
export async function renameTwins(
  inside: Inside,
  { made, all }: { made: readonly Listed[]; all: Listing },
  recorded: Iterable<Pick<Listed, "path" | "type">>,
  leftProcesses: boolean,
): Promise<boolean> {
  const present = new Set(linesOf(all).map((line) => parseLine(line).path));
  const twins = twinsOf(
    made,
    [...recorded].filter(({ path }) => !present.has(path)),
  );
  const moves = twins.map(([path, original]) => {
    const [from, to] = [path, original].map(quoteListed);
    const move = `mv -T ${from} ${to}`;
    // Its processes follow a renamed log, but may go by a folder's name. Only /tmp can keep both.
    if (leftProcesses && path.startsWith("/tmp/")) return `${move} && ln -s ${to} ${from}`;
    if (leftProcesses && made.some((entry) => entry.path === path && entry.type === "d"))
      throw new StateLostError(
        "a process was started in the same step as a folder with a random name",
      );
    return move;
  });
  await inside.change(moves);
  return twins.length > 0;
}

/**
 * Pairs what a command made when it ran again with what it made the first time under another random
 * name: the one entry of its kind and length in a folder that each lacks of the other's.
 */
function twinsOf(
  made: readonly Pick<Listed, "path" | "type">[],
  recorded: readonly Pick<Listed, "path" | "type">[],
): [made: string, recorded: string][] {
  const likeness = ({ path, type }: Pick<Listed, "path" | "type">): string =>
    `${type} ${path.length} ${posix.dirname(path)}`;
  const alone = (entries: typeof made): Map<string, string | undefined> => {
    const paths = new Map<string, string | undefined>();
    for (const entry of entries) {
      paths.set(likeness(entry), paths.has(likeness(entry)) ? undefined : entry.path);
    }
    return paths;
  };
  const originals = alone(recorded);
  return [...alone(made)].flatMap(([key, path]): [string, string][] => {
    const original = originals.get(key);
    return path && original ? [[path, original]] : [];
  });
}
