/** The files that a folder held at a commit. */
import { join } from "node:path";
import { ancestorsOf, type FileEntry } from "../domain/files.js";
import { Git } from "../system/git-objects.js";
import { Links } from "./links.js";
import { BY_PRODUCT, type Listed, type Listing } from "./listing.js";

const LINK_MODE = "120000";

/** Nothing, if git knows no such commit there. */
export function findCommit(ref: string, folder: string): Promise<string | undefined> {
  return new Git(folder).commitOf(ref).catch(() => undefined);
}

export async function listCommit(
  commit: string,
  folder: string,
  skipped: readonly string[] = [],
): Promise<Listing> {
  const repository = new Git(folder);
  const prefix = await repository.text("rev-parse", "--show-prefix");
  const tree = await repository.tree(commit);
  const files = [...tree.values()].filter(({ path }) => path.startsWith(prefix));
  const linked = await repository.read([...tree.values()].filter(({ mode }) => mode === LINK_MODE));
  const targets = new Map(
    linked.map((entry) => [entry.path, entry.kind === "symlink" ? entry.target : ""]),
  );
  const whole = new Links(
    new Map([...tree.keys()].map((path) => [path, { link: targets.get(path) }])),
  );

  // Reads that are asked for together share one call of git.
  let batch: { paths: string[]; entries: Promise<FileEntry[]> } | undefined;
  const read = async (path: string): ReturnType<Listed["read"]> => {
    const paths: string[] = batch?.paths ?? [];
    batch ??= {
      paths,
      entries: Promise.resolve().then(() => {
        batch = undefined;
        return repository.read(paths.flatMap((at) => tree.get(at) ?? []));
      }),
    };
    const index = paths.push(path) - 1;
    return (await batch.entries)[index] as Awaited<ReturnType<Listed["read"]>>;
  };

  const listing: Listing = new Map();
  const add = (path: string, stored: string, link?: string): void => {
    const inner = path.slice(prefix.length);
    const isLeftOut = (at: string): boolean =>
      BY_PRODUCT.test(at) || skipped.includes(join(folder, at));
    if (![...ancestorsOf(inner), inner].some(isLeftOut))
      listing.set(inner, { link, read: () => read(stored) });
  };
  for (const { path } of files) {
    const { real = prefix } = whole.follow(path) ?? {};
    if (real.startsWith(prefix)) add(path, path, targets.get(path));
    else {
      // As in a folder, a link that leads out of it stands for what it leads to.
      for (const at of whole.paths((link) => link.startsWith(path)))
        if (`${at}/`.startsWith(`${path}/`)) add(at, whole.find(at)?.real ?? at);
    }
  }
  return listing;
}
