import { PassThrough } from "node:stream";
import type { FileTree } from "../../domain/files.js";
import { packTree, type Stamp, tooManyBytes, unpackTree } from "../archive.js";
import type { Enclosure } from "../enclosure.js";
import { leftOutOf } from "../ration.js";
import { TooLargeError, type WorkdirState } from "../sandbox.js";
import { BoundedOutput } from "./bounded-output.js";
import type { Channel } from "./channel.js";

/** Each path's size, inode, time of last change (which no command can set) and of modification, as Latin-1. */
export type Inventory = ReadonlySet<string>;

const INVENTORY_LINE = /^(\d+) \d+ \S+ (\S+) (.*)$/s;

function parseLine(line: string): { raw: string; path: string; bytes: number; modified: number } {
  const [, size, time, raw = ""] = INVENTORY_LINE.exec(line) ?? [];
  const path = Buffer.from(raw, "latin1").toString();
  return { raw, path, bytes: Number(size), modified: Number(time) };
}

/** A task's files are uploaded to every one of its sandboxes. */
const packed = new WeakMap<FileTree, { stamp: string; archive: Promise<Buffer> }>();

function packOnce(files: FileTree, stamp: Stamp): Promise<Buffer> {
  const key = JSON.stringify(stamp);
  const known = packed.get(files);
  const entry = known?.stamp === key ? known : { stamp: key, archive: packTree(files, stamp) };
  packed.set(files, entry);
  return entry.archive;
}

/** Moves files through the supervisor's stream, which costs no call to an engine. */
export class Transfer {
  constructor(
    private readonly channel: Channel,
    private readonly outside: Enclosure["outside"],
  ) {}

  async upload(directory: string, files: FileTree, stamp: Stamp): Promise<void> {
    const archive = files.length > 0 ? await packOnce(files, stamp) : Buffer.alloc(0);
    if ((await this.sendArchive(directory, archive)) === undefined) return;
    if (this.outside) return this.outside.upload(directory, files, stamp);
    await this.unlock(directory);
    const complaint = await this.sendArchive(directory, archive);
    if (complaint === undefined) return;
    const message = `cannot write to ${directory} in the sandbox: ${complaint.slice(0, 500)}`;
    throw complaint.includes("No space left") ? new TooLargeError(message) : new Error(message);
  }

  async download(directory: string): Promise<FileTree> {
    const first = await this.receiveDirectory(directory);
    if (first.whole) return first.files;
    if (this.outside) return this.outside.download(directory);
    await this.unlock(directory);
    // What is still unreadable, such as a path too long to open, is the command's own doing.
    return (await this.receiveDirectory(directory)).files;
  }

  /** Nothing, if part of the directory cannot be read. */
  async inventory(directory: string): Promise<Inventory | undefined> {
    const chunks: Buffer[] = [];
    this.channel.send("inventory", directory);
    await this.channel.receive(["begun"]);
    const { words } = await this.channel.receive(["transferred"], (data) => chunks.push(data));
    if (words[0] !== "0") return undefined;
    return new Set(Buffer.concat(chunks).toString("latin1").split("\0").slice(0, -1));
  }

  async downloadSince(
    directory: string,
    before: Inventory | undefined,
    room: number,
  ): Promise<WorkdirState> {
    const now = before && (await this.inventory(directory));
    const picked = before && now && (await this.pick(directory, before, now, room));
    return picked ?? { touched: await this.download(directory), untouched: [] };
  }

  private async pick(
    directory: string,
    before: Inventory,
    now: Inventory,
    room: number,
  ): Promise<WorkdirState | undefined> {
    const untouched = [...now]
      .filter((line) => before.has(line))
      .map((line) => parseLine(line).path);
    const changed = [...now].filter((line) => !before.has(line)).map(parseLine);
    const left = leftOutOf(changed, room);
    const picked = changed.filter(({ path }) => !left.has(path));
    const unread = { untouched, leftOut: [...left] };
    if (picked.length === 0) return { touched: [], ...unread };
    const wanted = picked.map(({ raw }) => `./${raw}\0`).join("");
    this.channel.send("pick", `${wanted.length} ${directory}`);
    this.channel.write(Buffer.from(wanted, "latin1"));
    const { files, whole } = await this.receiveArchive();
    if (!whole) return undefined;
    const times = new Map(picked.map(({ path, modified }) => [path, modified]));
    const touched = files.map((entry) => {
      const modified = times.get(entry.path);
      return entry.kind === "file" && modified ? { ...entry, modified } : entry;
    });
    const sameTime = [...before]
      .filter((line) => !now.has(line))
      .map(parseLine)
      .filter(({ path, modified }) => times.get(path) === modified);
    return { touched, ...unread, sameTime: new Set(sameTime.map(({ path }) => path)) };
  }

  /** Returns the complaint, if it failed. */
  private async sendArchive(directory: string, archive: Buffer): Promise<string | undefined> {
    const errors = new BoundedOutput();
    this.channel.send("upload", `${archive.length} ${directory}`);
    this.channel.write(archive);
    await this.channel.receive(["begun"]);
    const { words } = await this.channel.receive(["transferred"], errors.add);
    return words[0] === "0" ? undefined : errors.text().trim();
  }

  private receiveDirectory(directory: string): Promise<{ files: FileTree; whole: boolean }> {
    this.channel.send("download", directory);
    return this.receiveArchive();
  }

  private async receiveArchive(): Promise<{ files: FileTree; whole: boolean }> {
    await this.channel.receive(["begun"]);
    const archive = new PassThrough();
    const unpacking = Promise.allSettled([unpackTree(archive)]);
    const { words } = await this.channel
      .receive(["transferred"], (data) => archive.destroyed || archive.write(data))
      .finally(() => archive.end());
    const [unpacked] = await unpacking;
    if (words[0] === "large") throw tooManyBytes();
    if (unpacked.status === "fulfilled") {
      return { files: unpacked.value, whole: words[0] === "0" || words[0] === "missing" };
    }
    if (unpacked.reason instanceof TooLargeError) throw unpacked.reason;
    return { files: [], whole: false };
  }

  private async unlock(directory: string): Promise<void> {
    this.channel.send("unlock", directory);
    await this.channel.receive(["unlocked"]);
  }
}
