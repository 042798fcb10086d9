/**
 * Checkpoints of a sandbox: every file that can be written there, with its mode, time and links, and
 * the state of the shell. Each holds what changed since the one before, and is named by a hash that
 * stands for the whole chain. Processes are no part of one.
 *
 *     const checkpoints = await Checkpoints.begin(sandbox, claim.checkpoints);
 *     if (recorded) await checkpoints.restore(recorded);
 *     const id = await checkpoints.take();
 */

import { isDeepStrictEqual } from "node:util";
import { filesOf, foldersOf, type Layer, layerSchema, planLayer } from "./layer.js";
import {
  changesWork,
  type Difference,
  differenceOf,
  fromListed,
  isWithin,
  type Listed,
  type Listing,
  linesOf,
  parseLine,
} from "./listing.js";
import { type Sandbox, StateLostError } from "./sandbox.js";
import type { Archive, Inside } from "./shell/inside.js";
import type { ShellState } from "./shell/shell-state.js";
import { renameTwins } from "./twins.js";

/** The most that a chain holds. One checkpoint may take half of what is left. */
export const CHAIN_BYTES = 512 * 2 ** 20;
const PIECE_BYTES = 2 ** 20;
/** Named pipes stay out of archives, since tar would replace one that a process holds open. */
const PIPE = "p";

/** The name of a sandbox as it stood at `begin`. */
export const UNCHANGED = "";

/** Where checkpoints are kept, by hash. */
export interface Pieces {
  put(content: Buffer): Promise<string>;
  get(hash: string): Promise<Buffer | undefined>;
}

export type CheckpointOptions = {
  /** In place of `CHAIN_BYTES`. */
  limit?: number | undefined;
  /** Paths that no checkpoint holds, since their owner writes them into every sandbox. */
  passesOver?(path: string): boolean;
};

type Link = Layer & { id: string };

export class Checkpoints {
  private chain: Link[] = [];
  /** How the files stood at the last checkpoint: in the listed folders, and elsewhere in an image. */
  private known: Listing = "";
  private knownElsewhere: Listing = "";
  private readonly deletedElsewhere = new Set<string>();
  private lookedElsewhereAt = 0;
  private begun = { at: 0, shell: { directory: "", changes: {} } as ShellState };
  /** Whether `take({ quick: true })` can miss a change. */
  hasElsewhere = false;

  private constructor(
    private readonly sandbox: Pick<Sandbox, "inspect">,
    private readonly pieces: Pieces,
    private readonly options: CheckpointOptions,
  ) {}

  /** Call it between commands, once the sandbox is furnished. What it holds by then is not stored. */
  static async begin(
    sandbox: Pick<Sandbox, "inspect">,
    pieces: Pieces,
    options: CheckpointOptions = {},
  ): Promise<Checkpoints> {
    const checkpoints = new Checkpoints(sandbox, pieces, options);
    await sandbox.inspect(async (inside) => {
      await inside.shell.look();
      await inside.frozen(async () => {
        checkpoints.known = await inside.list();
        checkpoints.hasElsewhere = inside.place.enclosure.changedPaths !== undefined;
        const at = checkpoints.hasElsewhere ? await inside.clock() : 0;
        checkpoints.lookedElsewhereAt = at;
        checkpoints.begun = { at, shell: inside.shell.save() };
      });
    });
    return checkpoints;
  }

  /** The checkpoint last taken or laid. */
  get head(): string {
    return this.chain.at(-1)?.id ?? UNCHANGED;
  }

  /**
   * Names the sandbox as it stands, by the last name if nothing changed. A command may be running, and
   * is stopped meanwhile. `quick` spares a walk of Docker's image, and leaves changes outside
   * the working directory, HOME and the temporary folders to a later checkpoint.
   */
  take({ quick = false } = {}): Promise<string> {
    return this.frozen(async (inside) => {
      const listing = await inside.list();
      if (listing === "")
        throw new Error("The sandbox's files cannot be listed: it needs GNU find.");
      const difference = differenceOf(this.known, listing);
      const now = this.hasElsewhere && !quick ? await inside.clock() : undefined;
      const elsewhere =
        now === undefined ? undefined : await this.lookElsewhere(inside, difference);
      const isOwn = inside.ownFilesIn(listing);
      for (const entries of [difference.before, difference.after]) {
        for (const entry of entries.values()) {
          if (!isOwn(entry) || this.options.passesOver?.(fromListed(entry.path)))
            entries.delete(entry.path);
        }
      }
      await this.addLayer(inside, difference, elsewhere?.deleted ?? []);
      this.known = listing;
      this.lookedElsewhereAt = now ?? this.lookedElsewhereAt;
      this.knownElsewhere = elsewhere?.files ?? this.knownElsewhere;
      for (const path of elsewhere?.deleted ?? []) this.deletedElsewhere.add(path);
      return this.head;
    });
  }

  /**
   * Brings a sandbox that is furnished as the first one was to a checkpoint, from which later ones go
   * on. No command may be running. Throws `StateLostError` if files that were left out are missing.
   */
  async restore(id: string): Promise<void> {
    await this.lay(id);
    if (id === UNCHANGED) return;
    await this.frozen(async (inside) => {
      this.known = await inside.list();
      if (!this.hasElsewhere || !(await inside.changedElsewhere(this.begun.at))) return;
      this.lookedElsewhereAt = await inside.clock();
      const { files, deleted } = await inside.listElsewhere([]);
      this.knownElsewhere = files;
      for (const path of deleted) this.deletedElsewhere.add(path);
    });
    const missing = filesOf(this.chain);
    for (const line of linesOf(this.known + this.knownElsewhere)) {
      const { path, type, bytes } = parseLine(line);
      if (type !== "f" || missing.get(path)?.bytes === bytes) missing.delete(path);
    }
    const lost = [...missing.values()].find(({ layer }) => !layer);
    if (!lost) return;
    throw new StateLostError(
      `${fromListed(lost.path)} was unreadable or too large for a checkpoint`,
    );
  }

  /** Part of `restore`: lays the checkpoints after the head, up to `id`, over whatever is there. */
  async lay(id: string): Promise<void> {
    const links = await this.linksTo(id);
    if (links.length > 0) {
      await this.frozen(async (inside) => {
        for (const link of links) {
          await inside.remove(link.removed, foldersOf(link));
          await inside.makePipes(link.files.filter(({ type }) => type === PIPE));
          await this.unpack(inside, link);
          await inside.setTimes(link.leftOut);
          this.chain.push(link);
        }
      });
    }
    await this.sandbox.inspect(({ shell }) => shell.load(this.shell));
  }

  /** Runs a command again that once led from the head to `id`, and then makes the files those of `id`. */
  async redo(id: string, run: () => Promise<{ leftProcesses: boolean }>): Promise<void> {
    const { files: earlier } = await this.sandbox.inspect(({ shell }) => shell.look());
    const { leftProcesses } = await run();
    const recorded = filesOf([...this.chain, ...(await this.linksTo(id))]);
    await this.frozen(async (inside) => {
      const strays = async (): Promise<Difference & { made: Listed[]; all: Listing }> => {
        const all = await inside.list();
        const { before, after } = differenceOf(earlier, all);
        for (const path of recorded.keys()) for (const side of [before, after]) side.delete(path);
        const made = [...after.values()].filter(
          ({ path, type }) => !before.has(path) && type !== "s",
        );
        for (const { path } of after.values()) if (!before.has(path)) after.delete(path);
        return { before, after, made, all };
      };
      let found = await strays();
      const renamed = await renameTwins(inside, found, recorded.values(), leftProcesses);
      // What a server writes as it starts may have come after the checkpoint.
      if (leftProcesses) return;
      if (renamed) found = await strays();
      if (changesWork(found, inside.place.listed)) {
        throw new StateLostError(
          "a command that had to be run again changed other files than before",
        );
      }
      await inside.remove(
        found.made.map(({ path }) => path),
        [],
      );
    });
    await this.lay(id);
    await this.repair();
  }

  /**
   * For a step that another program runs again. The function that is
   * returned gives what the step has made the names that it had on the way to `id`.
   */
  async watchNames(id: string): Promise<(step: { leftProcesses: boolean }) => Promise<void>> {
    const earlier = await this.frozen((inside) => inside.list());
    const recorded = filesOf((await this.linksTo(id)).slice(0, 1));
    return ({ leftProcesses }): Promise<void> =>
      this.frozen(async (inside) => {
        const all = await inside.list();
        const { before, after } = differenceOf(earlier, all);
        const made = [...after.values()].filter(
          ({ path }) => !before.has(path) && !recorded.has(path),
        );
        await renameTwins(inside, { made, all }, recorded.values(), leftProcesses);
      });
  }

  /** Puts back the files of the chain that have changed since they were laid. */
  repair(): Promise<void> {
    return this.frozen(async (inside) => {
      const changed = filesOf(this.chain);
      for (const line of linesOf(await inside.list())) {
        const { path, modified } = parseLine(line);
        if (changed.get(path)?.modified === modified) changed.delete(path);
      }
      for (const link of this.chain) {
        const files = [...changed.values()].filter(
          ({ path, type, layer }) =>
            layer === link && type !== PIPE && isWithin(inside.place.listed, path),
        );
        if (files.length > 0)
          await this.unpack(
            inside,
            link,
            files.map(({ path }) => path),
          );
      }
    });
  }

  /** Returns a test of whether anything that a quick checkpoint passes over has changed since now. */
  async watchElsewhere(): Promise<() => Promise<boolean>> {
    const since = await this.frozen((inside) => inside.clock());
    return (): Promise<boolean> => this.frozen((inside) => inside.changedElsewhere(since));
  }

  /** The checkpoints after the head, up to `id`. */
  async linksTo(id: string): Promise<Link[]> {
    const links: Link[] = [];
    for (let at = id; at !== this.head; ) {
      if (at === UNCHANGED) throw new StateLostError("its checkpoints do not follow each other");
      const layer = layerSchema.parse(JSON.parse((await this.piece(at)).toString()));
      links.push({ ...layer, id: at });
      at = layer.parent ?? UNCHANGED;
    }
    return links.reverse();
  }

  private get shell(): ShellState {
    return (this.chain.at(-1) ?? this.begun).shell;
  }

  private frozen<T>(work: (inside: Inside) => Promise<T>): Promise<T> {
    return this.sandbox.inspect((inside) => inside.frozen(() => work(inside)));
  }

  /** Adds what changed elsewhere to `difference`. */
  private async lookElsewhere(
    inside: Inside,
    difference: Difference,
  ): Promise<{ files: Listing; deleted: string[] } | undefined> {
    if (!(await inside.changedElsewhere(this.lookedElsewhereAt))) return undefined;
    const known = linesOf(this.knownElsewhere).map((line) => parseLine(line).path);
    const { files, deleted } = await inside.listElsewhere(known);
    const { before, after } = differenceOf(this.knownElsewhere, files);
    for (const [path, entry] of before) difference.before.set(path, entry);
    for (const [path, entry] of after) {
      if (Number(entry.changed) >= this.begun.at) difference.after.set(path, entry);
      else difference.before.delete(path);
    }
    return { files, deleted: deleted.filter((path) => !this.deletedElsewhere.has(path)) };
  }

  private async addLayer(inside: Inside, difference: Difference, deleted: string[]): Promise<void> {
    const { limit = CHAIN_BYTES } = this.options;
    const room = (limit - this.chain.reduce((sum, { bytes }) => sum + bytes, 0)) / 2;
    const plan = planLayer(difference, room, inside.place.isRoot);
    const removed = [...plan.removed, ...deleted];
    const shell = inside.shell.save();
    const changes = removed.length + plan.files.length + plan.leftOut.length;
    if (changes === 0 && isDeepStrictEqual(shell, this.shell)) return;

    const packed = await this.pack(
      inside,
      plan.files.filter(({ type }) => type !== PIPE).map(({ path }) => path),
    );
    const content = packed
      ? { ...plan, ...packed }
      : { files: [], leftOut: [...plan.files, ...plan.leftOut], archive: [], bytes: 0 };
    const layer: Layer = { ...content, parent: this.chain.at(-1)?.id, removed, shell };
    this.chain.push({ ...layer, id: await this.pieces.put(Buffer.from(JSON.stringify(layer))) });
  }

  private async pack(
    inside: Inside,
    paths: readonly string[],
  ): Promise<Pick<Layer, "archive" | "bytes"> | undefined> {
    const archive: string[] = [];
    let bytes = 0;
    if (paths.length === 0) return { archive, bytes };
    let waiting: Buffer[] = [];
    let stored = 0;
    const store = async (): Promise<void> => {
      const piece = Buffer.concat(waiting);
      waiting = [];
      stored = bytes;
      archive.push(await this.pieces.put(piece));
    };
    const whole = await inside.pack(paths, (data) => {
      waiting.push(data);
      bytes += data.length;
      return bytes - stored >= PIECE_BYTES && store();
    });
    if (!whole) return undefined;
    if (bytes > stored) await store();
    return { archive, bytes };
  }

  private async unpack(inside: Inside, layer: Layer, only?: readonly string[]): Promise<void> {
    if (layer.bytes === 0) return;
    const piece = (hash: string): Promise<Buffer> => this.piece(hash);
    const archive: Archive = {
      bytes: layer.bytes,
      async *read(): AsyncIterable<Buffer> {
        for (const hash of layer.archive) yield await piece(hash);
      },
    };
    const lockable = layer.files.filter(({ type }) => type !== "l").map(({ path }) => path);
    const complaint = await inside.unpack(archive, lockable, only);
    if (complaint !== undefined)
      throw new StateLostError(`its files cannot be put back: ${complaint}`);
  }

  private async piece(hash: string): Promise<Buffer> {
    const content = await this.pieces.get(hash);
    if (!content) throw new StateLostError("its checkpoints are no longer stored");
    return content;
  }
}
