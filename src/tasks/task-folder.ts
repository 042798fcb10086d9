import {
  type Dirent,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from "node:fs";
import { join, sep } from "node:path";
import { InputError } from "../domain/errors.js";
import { MAX_TEXT_BYTES, megabytes } from "../domain/task-limits.js";
import { decodeText } from "../system/text.js";
import { type Listing, listTree } from "./tree.js";
import { UnsupportedError } from "./unsupported.js";

/** Finds `wanted` in any letter case. The exact spelling wins. */
export function findName(
  names: readonly string[],
  wanted: string,
  directory: string,
): string | undefined {
  if (names.includes(wanted)) return wanted;
  const matches = names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
  if (matches.length <= 1) return matches[0];
  throw new InputError(`${directory}: ${matches.join(" and ")} could each be ${wanted}. Keep one.`);
}

/** The top level of a Harbor task. Nothing is read from outside it. */
export class TaskFolder {
  readonly children: readonly Dirent[];

  constructor(readonly directory: string) {
    this.children = readdirSync(directory, { withFileTypes: true });
  }

  has(name: string): boolean {
    return this.child(name) !== undefined;
  }

  text(name: string): { path: string; text: string } {
    const path = this.locate(name);
    if (path === undefined) return { path: join(this.directory, name), text: "" };
    const found = statSync(path);
    if (!found.isFile()) throw new UnsupportedError(`${name} is not a file`);
    if (found.size > MAX_TEXT_BYTES) {
      throw new UnsupportedError(`${name} is over the limit of ${megabytes(MAX_TEXT_BYTES)}`);
    }
    return { path, text: decodeText(readFileSync(path), path) };
  }

  listing(name: string): Listing {
    const path = this.locate(name);
    if (path === undefined) return { directory: join(this.directory, name), entries: [], bytes: 0 };
    if (this.child(name)?.isFile()) throw new UnsupportedError(`${name} is not a folder`);
    return listTree(path);
  }

  private child(wanted: string): Dirent | undefined {
    const names = this.children.map(({ name }) => name);
    const found = findName(names, wanted, this.directory);
    return this.children.find(({ name }) => name === found);
  }

  private locate(name: string): string | undefined {
    const child = this.child(name);
    if (!child) return undefined;
    const path = join(this.directory, child.name);
    if (!child.isSymbolicLink()) return path;
    const target = existsSync(path) ? realpathSync(path) : "";
    if (target.startsWith(realpathSync(this.directory) + sep)) return path;
    throw new UnsupportedError(`${child.name} is a link that does not lead to a part of the task`);
  }
}
