/** Reads the files of a listing, within a harness's limits. */
import { isUtf8 } from "node:buffer";
import pLimit from "p-limit";
import { InputError } from "../domain/errors.js";
import { bytesOf, type HarnessFile, type HarnessFiles } from "../domain/harness.js";
import { MAX_HARNESS_FILES, MAX_HARNESS_MEGABYTES } from "./layout.js";
import { Links } from "./links.js";
import { type Listing, mayHoldHarness } from "./listing.js";

const READS_AT_ONCE = 256;

/** A file that looks meant for the agent, and is no part of its harness. */
export type Stray = { path: string; why: string; read(): Promise<HarnessFile> };

/** The files at those of these paths that exist, exactly as they are saved. */
export async function readSaved(
  listing: Listing,
  paths: readonly string[],
  followsLinks: boolean,
): Promise<HarnessFiles> {
  const reader = new Reader(listing);
  const existing = [...new Set(paths)].filter((path) =>
    followsLinks ? reader.links.find(path) : listing.has(path),
  );
  const read = async (path: string): Promise<[string, HarnessFile]> => {
    const link = followsLinks ? undefined : listing.get(path)?.link;
    return [path, link === undefined ? await reader.content(path) : { link }];
  };
  return Object.fromEntries(await Promise.all(existing.map(read)));
}

export class Reader {
  readonly links: Links;
  /** With links followed. */
  readonly paths: string[];
  private readonly inTurn = pLimit(READS_AT_ONCE);
  private count = 0;
  private bytes = 0;

  constructor(readonly listing: Listing) {
    this.links = new Links(listing);
    this.paths = this.links.paths(mayHoldHarness);
  }

  /** Of the file that a path leads to. */
  async content(path: string): Promise<HarnessFile> {
    const listed = this.listing.get(this.links.find(path)?.real ?? "");
    if (!listed) return { link: this.listing.get(path)?.link ?? "" };
    const { content, mode } = await this.inTurn(listed.read);
    const executable = (mode & 0o100) !== 0;
    const isText = isUtf8(content) && !content.includes(0);
    return isText && !executable ? content.toString() : { bytes: content, executable };
  }

  /** As `content`, for a file that counts against the harness's limits. */
  async take(path: string): Promise<HarnessFile> {
    const isOver = (): boolean =>
      this.count > MAX_HARNESS_FILES || this.bytes > MAX_HARNESS_MEGABYTES * 2 ** 20;
    this.count += 1;
    const file = isOver() ? "" : await this.content(path);
    this.bytes += bytesOf(file).length;
    if (!isOver()) return file;
    throw new InputError(
      `a harness holds at most ${MAX_HARNESS_FILES} files and ${MAX_HARNESS_MEGABYTES} MB; ${path} passes that.`,
    );
  }

  stray(path: string, why: string): Stray {
    return { path, why, read: (): Promise<HarnessFile> => this.content(path) };
  }
}
