import type { Enclosure } from "../enclosure.js";
import {
  asListed,
  isWithin,
  LISTING_FORMAT,
  type Listed,
  type Listing,
  linesOf,
  parseLine,
  quoteListed,
} from "../listing.js";
import { BoundedOutput } from "./bounded-output.js";
import type { Channel, Sink } from "./channel.js";
import { nextClockTick, type PersistentShell } from "./persistent-shell.js";

const WORDS_AT_ONCE = 200;
const CLOCK_LAG_SECONDS = 0.02;
// Packing and the listing before it must start no fewer processes than unpacking, or a job that is
// started again could not get its ids. What a failed tar leaves unread, the supervisor passes over.
const TAR = "LC_ALL=C tar -C / --numeric-owner --no-recursion";
const PACK = `${TAR} -cf - -b 1 --format=posix --pax-option=delete=atime,delete=ctime --null -T -`;
const UNPACK = `${TAR} -xpf - --delay-directory-restore --warning=none --no-unquote`;
/** What tar says of a file that it has written, but that another user owns. */
const NOT_THE_OWNER = /Cannot (utime|change mode|change ownership)|Exiting with failure/;

export type Place = {
  /** The folders that `list` covers. */
  listed: readonly string[];
  mounts: readonly string[];
  kernel: string;
  isRoot: boolean;
  enclosure: Pick<Enclosure, "changedPaths">;
};

export type Archive = { bytes: number; read(): AsyncIterable<Buffer> };

/** Reads and writes a sandbox's files through the supervisor's second stream, so a command may be running. */
export class Inside {
  constructor(
    private readonly main: Channel,
    private readonly side: Channel,
    readonly shell: PersistentShell,
    readonly place: Place,
  ) {}

  /** Every other method is called within this, which stops the sandbox's processes meanwhile. */
  frozen<T>(work: () => Promise<T>): Promise<T> {
    return this.main.standAside(async () => {
      if (this.shell.settledFiles !== undefined) return work();
      await this.evaluate("hold");
      try {
        return await work();
      } finally {
        await nextClockTick(this.place.kernel);
        await this.evaluate("release");
      }
    });
  }

  async list(): Promise<Listing> {
    const roots = this.place.listed.map(quoteListed).join(" ");
    return this.shell.settledFiles ?? this.read(`list ${roots}`);
  }

  /** The sandbox's time, a little early since files are stamped by a clock that lags. 0 before bash 5. */
  async clock(): Promise<number> {
    const now = Number((await this.read('printf %s "$EPOCHREALTIME"')).replace(",", "."));
    return Math.max(0, now - CLOCK_LAG_SECONDS);
  }

  /** Whether anything outside the listed folders has changed since then. The engine takes far longer to say what. */
  async changedElsewhere(since: number): Promise<boolean> {
    const skipped = this.place.listed.map((path) => `-path ${quoteListed(path)} -prune -o`);
    const kernels = "-path /proc -o -path /sys -o -path /dev -o";
    const search = `find / -xdev ${skipped.join(" ")} ${kernels} -newerct @${since} -print -quit`;
    return (await this.read(search)) !== "";
  }

  /** What differs from the image outside the listed folders, and how the `known` paths stand now. */
  async listElsewhere(known: readonly string[]): Promise<{ files: Listing; deleted: string[] }> {
    const { enclosure, listed, mounts } = this.place;
    const { present = [], deleted = [] } = (await enclosure.changedPaths?.()) ?? {};
    const elsewhere = (paths: string[]): string[] =>
      paths.map(asListed).filter((path) => !isWithin([...listed, ...mounts], path));
    const paths = [...new Set([...known, ...elsewhere(present)])].sort();
    let files = "";
    for (const words of batches(paths.map(quoteListed))) {
      files += await this.read(`find ${words.join(" ")} -maxdepth 0 ${LISTING_FORMAT}`);
    }
    return { files, deleted: elsewhere(deleted) };
  }

  /** Tells the sandbox's own files from the host's, which `find` lists where they are mounted. */
  ownFilesIn(listing: Listing): (entry: Listed) => boolean {
    const { enclosure, mounts } = this.place;
    const [root] = linesOf(listing.slice(0, listing.indexOf("\0") + 1)).map(parseLine);
    return ({ path, device }): boolean =>
      enclosure.changedPaths
        ? !isWithin(mounts, path)
        : device === root?.device || isWithin(["/dev/shm"], path);
  }

  /** Streams a tar of these paths. False if one could not be read. */
  async pack(paths: readonly string[], sink: Sink): Promise<boolean> {
    const names = Buffer.from(paths.map((path) => `.${path}\0`).join(""), "latin1");
    this.side.send("aside", `head -c ${names.length} <&8 | ${PACK}`);
    this.side.write(names);
    // 1 says that a file changed as it was read, which the next listing shows.
    return (await this.answer(sink)) <= 1;
  }

  /**
   * Writes an archive's files, or `only` some. They are written in place, for the sake of processes
   * that have them open, and replaced if that fails. Returns tar's complaint if that fails too.
   */
  async unpack(
    archive: Archive,
    lockable: readonly string[],
    only: readonly string[] = [],
  ): Promise<string | undefined> {
    const members = only.map((path) => quoteListed(`.${path}`)).join(" ");
    const attempt = async (flag: string): Promise<string | undefined> => {
      const unpack = `${UNPACK} ${flag} -- ${members} 2>&1`;
      this.side.send("aside", `head -c ${archive.bytes} <&8 | ${unpack}`);
      const said = new BoundedOutput();
      let unsent = archive.bytes;
      // The answer is read meanwhile, or tar's complaints would fill the pipe and stop it.
      const [status, sent] = await Promise.allSettled([
        this.answer(said.add),
        (async (): Promise<void> => {
          try {
            for await (const piece of archive.read()) {
              unsent -= piece.length;
              await this.side.stream(piece);
            }
          } finally {
            if (unsent > 0) this.abandon("a checkpoint could not be read to its end");
          }
        })(),
      ]);
      if (sent.status === "rejected") throw sent.reason;
      if (status.status === "rejected") throw status.reason;
      if (status.value === 0) return undefined;
      return said
        .text()
        .trim()
        .split("\n")
        .find((line) => !NOT_THE_OWNER.test(line));
    };
    this.shell.forgetFiles();
    if ((await attempt("--overwrite")) === undefined) return undefined;
    await this.each("chmod u+rwX --", lockable);
    return (await attempt("--overwrite")) && attempt("");
  }

  /** `folders` are opened if they are in the way. Their modes are in the archive that follows. */
  async remove(paths: readonly string[], folders: readonly string[]): Promise<void> {
    if (await this.each("rm -rf --", paths)) return;
    await this.each("chmod u+rwx --", folders);
    await this.each("chmod -R u+rwX --", paths);
    await this.each("rm -rf --", paths);
  }

  async makePipes(pipes: readonly Pick<Listed, "path" | "modified">[]): Promise<void> {
    const names = pipes.map(({ path }) => quoteListed(path));
    await this.change(
      names.map(
        (name) => `[[ -p ${name} ]] || { mkdir -p -- "$(dirname ${name})" && mkfifo ${name}; }`,
      ),
    );
    await this.setTimes(pipes);
  }

  async setTimes(files: readonly Pick<Listed, "path" | "modified">[]): Promise<void> {
    await this.change(
      files.map(({ path, modified }) => `touch -ch -d @${modified} ${quoteListed(path)}`),
    );
  }

  /** Runs commands that change files in the supervisor's own shell. */
  async change(commands: readonly string[]): Promise<boolean> {
    let succeeded = true;
    for (const batch of batches(commands)) {
      this.shell.forgetFiles();
      if ((await this.evaluate(batch.join("\n"))) !== 0) succeeded = false;
    }
    return succeeded;
  }

  /** What a script prints when the supervisor runs it. */
  async read(script: string): Promise<string> {
    const chunks: Buffer[] = [];
    await this.evaluate(script, (data) => chunks.push(data));
    return Buffer.concat(chunks).toString("latin1");
  }

  private async each(command: string, paths: readonly string[]): Promise<boolean> {
    let succeeded = true;
    for (const words of batches(paths.map(quoteListed))) {
      if (!(await this.change([`${command} ${words.join(" ")}`]))) succeeded = false;
    }
    return succeeded;
  }

  private evaluate(script: string, sink?: Sink): Promise<number> {
    this.side.send("aside", script);
    return this.answer(sink);
  }

  private async answer(sink?: Sink): Promise<number> {
    await this.side.receive(["begun"]);
    return Number((await this.side.receive(["done"], sink)).words[0]);
  }

  private abandon(reason: string): void {
    this.main.abandon(reason);
    this.side.abandon(reason);
  }
}

function* batches(words: readonly string[]): Generator<readonly string[]> {
  for (let at = 0; at < words.length; at += WORDS_AT_ONCE)
    yield words.slice(at, at + WORDS_AT_ONCE);
}
