import { posix } from "node:path";
import { Readable } from "node:stream";
import { extract, type Header, pack } from "tar-stream";
import type { FileEntry, FileTree } from "../domain/files.js";
import { TooLargeError } from "./sandbox.js";

export const MAX_TREE_BYTES = 512 * 1024 * 1024;
export const MAX_TREE_ENTRIES = 200_000;

/** Not 1970, which zip files, and so Python's wheels, cannot hold. */
const FIXED_TIME = new Date("2000-01-01T00:00:00Z");

export type Stamp = { mtime?: Date; uid?: number; gid?: number };

/** Without a `stamp`, equal trees give equal bytes, whatever the order of their entries. */
export async function packTree(files: FileTree, stamp: Stamp = {}): Promise<Buffer> {
  const archive = pack();
  const packed = collect(archive);
  for (const entry of files.toSorted(byPath)) {
    const header = { name: entry.path, mtime: FIXED_TIME, uid: 0, gid: 0, ...stamp };
    if (entry.kind === "file") {
      // A plain header holds whole seconds, and a build and an edit can fall within one.
      const time =
        entry.modified === undefined ? {} : { pax: { mtime: entry.modified.toFixed(6) } };
      archive.entry({ ...header, ...time, type: "file", mode: entry.mode }, entry.content);
    } else if (entry.kind === "directory") {
      archive.entry({ ...header, type: "directory", mode: entry.mode });
    } else {
      archive.entry({ ...header, type: "symlink", mode: 0o777, linkname: entry.target });
    }
  }
  archive.finalize();
  return packed;
}

/** Reads a tar into memory, sorted by path. Limits are checked on headers, before any content. */
export async function unpackTree(source: Buffer | Readable): Promise<FileTree> {
  const input = Buffer.isBuffer(source) ? Readable.from([source]) : source;
  const archive = extract();
  input.on("error", (error) => archive.destroy(error));
  input.on("data", (chunk: Buffer) => archive.write(chunk) || input.pause());
  input.on("end", () => archive.end(undefined));
  archive.on("drain", () => input.resume());

  const entries = new Map<string, FileEntry>();
  let count = 0;
  let bytes = 0;
  try {
    for await (const member of archive) {
      const { header } = member;
      const path = normalise(header.name);
      const linked = header.type === "link" ? entries.get(normalise(header.linkname)) : undefined;
      bytes += linked?.kind === "file" ? linked.content.length : declaredSize(header);
      if (path !== "") count++;
      if (bytes > MAX_TREE_BYTES) throw tooManyBytes();
      if (count > MAX_TREE_ENTRIES) {
        throw new TooLargeError(`there are more than ${MAX_TREE_ENTRIES} files`);
      }
      if (isSparse(header)) throw new Error(`${path}: tar's sparse formats are not supported`);
      const content = await collect(member);
      const entry = linked ? { ...linked, path } : entryFor(header, path, content);
      if (entry && path !== "") entries.set(path, entry);
    }
  } finally {
    input.destroy();
  }
  return [...entries.values()].sort(byPath);
}

export function tooManyBytes(): TooLargeError {
  return new TooLargeError(`the files hold more than ${MAX_TREE_BYTES / 2 ** 20} MiB`);
}

function entryFor(header: Header, path: string, content: Buffer): FileEntry | undefined {
  const mode = header.mode & 0o7777;
  const modified = paxNumber(header, "mtime");
  switch (header.type) {
    case "file":
    case "contiguous-file":
      return { kind: "file", path, mode, content, ...(modified > 0 && { modified }) };
    case "directory":
      return { kind: "directory", path, mode };
    case "symlink":
      return { kind: "symlink", path, target: header.linkname };
    default:
      return undefined;
  }
}

function paxNumber(header: Header, key: string): number {
  return Number(Reflect.get(Object(header.pax), key) ?? 0);
}

function sparseSize(header: Header): number {
  return paxNumber(header, "GNU.sparse.realsize") || paxNumber(header, "GNU.sparse.size");
}

function declaredSize(header: Header): number {
  return Math.max(header.size, sparseSize(header));
}

/** tar-stream gives GNU's old sparse entries, which it does not know, the type null. */
function isSparse(header: Header): boolean {
  return header.type === null || sparseSize(header) > 0;
}

function normalise(name: string): string {
  if (name.split("/").includes("..")) throw new Error(`${name}: this path leaves the archive`);
  return posix.resolve("/", name).slice(1);
}

function byPath(a: FileEntry, b: FileEntry): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

async function collect(stream: AsyncIterable<unknown>): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  for await (const chunk of stream) if (chunk instanceof Uint8Array) chunks.push(chunk);
  return Buffer.concat(chunks);
}
