/** Follows symbolic links among paths that are in memory. */

import { posix } from "node:path";
import { ancestorsOf } from "../domain/files.js";
import { bytesOf, type HarnessFiles, linkOf, pathsOf } from "../domain/harness.js";
import type { Folder } from "../executors/layout.js";
import { notText } from "../system/text.js";

const MAX_HOPS = 40;
/** Of links to folders, one inside the other, and of the paths that they add. */
const MAX_NESTING = 4;
const MAX_PATHS = 200_000;

/** `via` are the links on the way. Nothing need be at `real`. */
export type Route = { real: string; via: string[] };

export class Links {
  /** `entries` has every file, and each link with its target. */
  constructor(private readonly entries: ReadonlyMap<string, { link?: string | undefined }>) {}

  /** Nothing, if the path leads out of the root or in a circle. */
  follow(path: string): Route | undefined {
    const [done, ahead, via] = [[] as string[], path.split("/"), [] as string[]];
    for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
      if (name === ".." && done.pop() === undefined) return undefined;
      if (/^\.{0,2}$/.test(name)) continue;
      const at = [...done, name].join("/");
      const target = this.entries.get(at)?.link;
      if (target === undefined) done.push(name);
      else if (via.push(at) > MAX_HOPS || target.startsWith("/")) return undefined;
      else ahead.unshift(...target.split("/"));
    }
    return { real: done.join("/"), via };
  }

  /** Where the file at this path lies, if there is one. */
  find(path: string): Route | undefined {
    const entry = this.entries.get(path);
    if (entry && entry.link === undefined) return { real: path, via: [] };
    const route = path.startsWith("/") ? undefined : this.follow(path);
    return route && this.entries.has(route.real) ? route : undefined;
  }

  /** Every path at which a file is found, sorted. Only the links that `opens` lead into folders. */
  paths(opens: (link: string) => boolean = () => true): string[] {
    const all = [...this.entries.keys()];
    const found: string[] = [];
    const add = (path: string, nesting: number): void => {
      const { real } = this.follow(path) ?? {};
      if (!real || found.length > all.length + MAX_PATHS) return;
      if (this.entries.has(real)) return void found.push(path);
      if (nesting >= MAX_NESTING || !opens(path) || path.startsWith(`${real}/`)) return;
      for (const member of all.filter((other) => other.startsWith(`${real}/`)))
        add(posix.join(path, member.slice(real.length)), nesting + 1);
    };
    for (const path of all) {
      if (this.entries.get(path)?.link === undefined) found.push(path);
      else add(path, 0);
    }
    return found.sort();
  }
}

export type LinkedFolder = Folder & {
  links: Links;
  /** The paths below a folder, at any depth. */
  below(directory: string): readonly string[];
};

const folders = new WeakMap<HarnessFiles, LinkedFolder>();

export function folderOf(files: HarnessFiles): LinkedFolder {
  const known = folders.get(files);
  if (known) return known;
  const links = new Links(
    new Map(pathsOf(files).map((path) => [path, { link: linkOf(files[path]) }])),
  );
  const bytes = (path: string): Buffer => bytesOf(files[links.find(path)?.real ?? ""] ?? "");
  const paths = links.paths();
  const members = new Map<string, string[]>();
  for (const path of paths) {
    for (const directory of ancestorsOf(path)) {
      if (!members.has(directory)) members.set(directory, []);
      members.get(directory)?.push(path);
    }
  }
  const folder: LinkedFolder = {
    links,
    bytes,
    paths,
    below: (directory) => members.get(directory) ?? [],
    has: (path) => links.find(path) !== undefined,
    realPath: (path) => links.follow(path)?.real ?? path,
    text(path): string | undefined {
      if (!folder.has(path)) return undefined;
      const text = new TextDecoder().decode(bytes(path));
      if (text.includes("\0")) throw notText(path);
      return text.replace(/\r\n?/g, "\n");
    },
  };
  folders.set(files, folder);
  return folder;
}
