/** Chooses which changed files to read back when there is no room for all. */

export type Sized = { path: string; bytes: number };

/** A tar's header, which also bounds the number of files. */
const ENTRY_BYTES = 512;

type Folder = { members: Map<string, Folder>; paths: string[]; bytes: number };

/**
 * The paths to leave out. Each member of a folder gets an equal share of the room, and passes on
 * what it does not need, so a huge build folder cannot crowd out the source beside it.
 */
export function leftOutOf(files: readonly Sized[], room: number): Set<string> {
  const left = new Set(files.filter(({ bytes }) => bytes > room).map(({ path }) => path));
  const root = treeOf(files.filter(({ path }) => !left.has(path)));
  const leaveAll = ({ paths, members }: Folder): void => {
    for (const path of paths) left.add(path);
    for (const member of members.values()) leaveAll(member);
  };
  const fit = (node: Folder, share: number): number => {
    if (node.bytes <= share) return node.bytes;
    // A tool rebuilds a cache that is missing, but may trust one that is half there.
    if (node.members.size === 0 || node.members.has("CACHEDIR.TAG") || share < ENTRY_BYTES) {
      leaveAll(node);
      return 0;
    }
    const members = [...node.members.values()].sort((a, b) => a.bytes - b.bytes);
    let used = ENTRY_BYTES;
    for (const [index, member] of members.entries()) {
      used += fit(member, (share - used) / (members.length - index));
    }
    return used;
  };
  // What overflows is mostly by-products, which need not fill the store to the brim.
  if (root.bytes > room) fit(root, room / 2);
  return left;
}

function treeOf(files: readonly Sized[]): Folder {
  const empty = (): Folder => ({ members: new Map(), paths: [], bytes: 0 });
  const root = empty();
  for (const { path, bytes } of files) {
    let node = root;
    node.bytes += bytes + ENTRY_BYTES;
    for (const name of path.split("/")) {
      const member = node.members.get(name) ?? empty();
      node.members.set(name, member);
      member.bytes += bytes + ENTRY_BYTES;
      node = member;
    }
    node.paths.push(path);
  }
  return root;
}
