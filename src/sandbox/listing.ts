/** Listings of a sandbox's files, and what differs between two. */

/** The output of `find` with `LISTING_FORMAT`. It is read as Latin-1, since a name may be any bytes. */
export type Listing = string;

/** `%C@`, the time of the last change, is the one that no command can set. */
export const LISTING_FORMAT = "-printf '%y %D %n %m %U %s %i %C@ %T@ %p\\0'";

export type Listed = {
  path: string;
  /** As `find` has it: f, d, l, p or s. */
  type: string;
  device: string;
  links: number;
  mode: number;
  owner: number;
  bytes: number;
  inode: string;
  changed: string;
  modified: string;
};

export type Difference = { before: Map<string, Listed>; after: Map<string, Listed> };

const CACHE = /\/(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache)(\/|$)/;

export function linesOf(listing: Listing): string[] {
  return listing.split("\0").slice(0, -1);
}

export function parseLine(line: string): Listed {
  const [type = "", device = "", links, mode = "", owner, bytes, ...rest] = line.split(" ");
  const [inode = "", changed = "", modified = "", ...name] = rest;
  return {
    path: name.join(" "),
    type,
    device,
    links: Number(links),
    mode: Number.parseInt(mode, 8),
    owner: Number(owner),
    bytes: Number(bytes),
    inode,
    changed,
    modified,
  };
}

/** The entries that are not in both, by path. */
export function differenceOf(before: Listing, after: Listing): Difference {
  if (before === after) return { before: new Map(), after: new Map() };
  const [old, now] = [new Set(linesOf(before)), new Set(linesOf(after))];
  const only = (lines: Set<string>, others: Set<string>): Map<string, Listed> => {
    const entries = [...lines].filter((line) => !others.has(line)).map(parseLine);
    return new Map(entries.map((entry) => [entry.path, entry]));
  };
  return { before: only(old, now), after: only(now, old) };
}

/** Whether anything under `roots` changed, caches of git and Python aside. */
export function changesWork({ before, after }: Difference, roots: readonly string[]): boolean {
  const essence = (entry: Listed | undefined): string | undefined => {
    if (entry?.type === "d") return `${entry.mode} ${entry.owner}`;
    if (entry?.path.endsWith("/.git/index")) return String(entry.bytes);
    return entry && `${entry.bytes} ${entry.inode} ${entry.changed}`;
  };
  return [...before.keys(), ...after.keys()].some(
    (path) =>
      isWithin(roots, path) &&
      !CACHE.test(path) &&
      essence(before.get(path)) !== essence(after.get(path)),
  );
}

export function isWithin(roots: readonly string[], path: string): boolean {
  return roots.some((root) => root === "/" || path === root || path.startsWith(`${root}/`));
}

/** A path as a listing spells it. */
export function asListed(path: string): string {
  return Buffer.from(path).toString("latin1");
}

export function fromListed(path: string): string {
  return Buffer.from(path, "latin1").toString();
}

/** A listed path as one word of bash. */
export function quoteListed(path: string): string {
  const hex = (byte: string): string => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `$'${path.replace(/[^\w./-]/g, hex)}'`;
}
