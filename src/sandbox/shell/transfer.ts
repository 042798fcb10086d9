import { PassThrough } from "node:stream";
import type { FileTree } from "../../domain/files.js";
import { packTree, type Stamp, tooManyBytes, unpackTree } from "../archive.js";
import type { Enclosure } from "../enclosure.js";
import { TooLargeError } from "../sandbox.js";
import { BoundedOutput } from "./bounded-output.js";
import type { Channel } from "./channel.js";

/** Moves files through the supervisor's stream, which costs no call to an engine. */
export class Transfer {
  constructor(
    private readonly channel: Channel,
    private readonly outside: Enclosure["outside"],
  ) {}

  async upload(directory: string, files: FileTree, stamp: Stamp): Promise<void> {
    const archive = files.length > 0 ? await packTree(files, stamp) : Buffer.alloc(0);
    if ((await this.sendArchive(directory, archive)) === undefined) return;
    if (this.outside) return this.outside.upload(directory, files, stamp);
    await this.unlock(directory);
    const complaint = await this.sendArchive(directory, archive);
    if (complaint === undefined) return;
    const message = `cannot write to ${directory} in the sandbox: ${complaint.slice(0, 500)}`;
    throw complaint.includes("No space left") ? new TooLargeError(message) : new Error(message);
  }

  async download(directory: string): Promise<FileTree> {
    const first = await this.receiveArchive(directory);
    if (first.whole) return first.files;
    if (this.outside) return this.outside.download(directory);
    await this.unlock(directory);
    // What is still unreadable, such as a path too long to open, is the command's own doing.
    return (await this.receiveArchive(directory)).files;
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

  private async receiveArchive(directory: string): Promise<{ files: FileTree; whole: boolean }> {
    this.channel.send("download", directory);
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
