import { sql } from "kysely";
import { hashBytes } from "../domain/hash.js";
import type { Pieces } from "../sandbox/checkpoints.js";
import type { Database } from "./schema.js";

const MIB = 2 ** 20;
/** Finished episodes keep their checkpoints for forks and replays: the small ones, and of those the newest. */
export const KEPT = { perEpisode: 32 * MIB, inAll: 512 * MIB };
/** Less than this waits for the journal's next transaction, which saves a sync of the disk. */
const WAITING_BYTES = MIB;

/** Stands in place of a hash. */
const BOOKMARK = "bookmark";

type Piece = [hash: string, content: Buffer];

/** The pieces of one episode's checkpoints, by hash. No other episode shares them, so they are dropped at no risk. */
export class CheckpointStore implements Pieces {
  private readonly unwritten = new Map<string, Buffer>();

  constructor(
    private readonly db: Database,
    private readonly episode: string,
  ) {}

  async put(content: Buffer): Promise<string> {
    const hash = hashBytes(content);
    this.unwritten.set(hash, content);
    const bytes = this.waiting().reduce((sum, [, piece]) => sum + piece.length, 0);
    if (bytes >= WAITING_BYTES) await this.flush();
    return hash;
  }

  async get(hash: string): Promise<Buffer | undefined> {
    const unwritten = this.unwritten.get(hash);
    if (unwritten) return unwritten;
    const row = await this.db
      .selectFrom("checkpoints")
      .select("content")
      .where((row) => row.and({ episode: this.episode, hash }))
      .executeTakeFirst();
    return row && Buffer.from(row.content);
  }

  /** Where an outside agent stands, which its journal alone does not say. Each replaces the last. */
  async bookmark(): Promise<string | undefined> {
    return (await this.get(BOOKMARK))?.toString();
  }

  async writeBookmark(db: Database, text: string): Promise<void> {
    const content = Buffer.from(text);
    await db
      .insertInto("checkpoints")
      .values({ episode: this.episode, hash: BOOKMARK, content })
      .onConflict((conflict) => conflict.columns(["episode", "hash"]).doUpdateSet({ content }))
      .execute();
  }

  /** For a fork, which must not depend on how long its source's are kept. False if they are gone. */
  async copyFrom(source: string): Promise<boolean> {
    const pieces = this.db.selectFrom("checkpoints").where("episode", "=", source);
    await this.db
      .insertInto("checkpoints")
      .columns(["episode", "hash", "content"])
      .expression(
        pieces.select([
          sql<string>`cast(${this.episode} as text)`.as("episode"),
          "hash",
          "content",
        ]),
      )
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return (await pieces.select("hash").limit(1).executeTakeFirst()) !== undefined;
  }

  async flush(): Promise<void> {
    const pieces = this.waiting();
    await this.write(this.db, pieces);
    this.written(pieces);
  }

  waiting(): Piece[] {
    return [...this.unwritten];
  }

  async write(db: Database, pieces: readonly Piece[]): Promise<void> {
    for (const [hash, content] of pieces) {
      await db
        .insertInto("checkpoints")
        .values({ episode: this.episode, hash, content })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }

  /** Their transaction has been committed. */
  written(pieces: readonly Piece[]): void {
    for (const [hash] of pieces) this.unwritten.delete(hash);
  }

  async drop(db = this.db): Promise<void> {
    this.unwritten.clear();
    await db.deleteFrom("checkpoints").where("episode", "=", this.episode).execute();
  }

  /** The episode has finished. Its checkpoints stay if they are small, and push the oldest out. */
  async retire(db = this.db, kept = KEPT): Promise<void> {
    const { episode } = this;
    const { sum } = await db
      .selectFrom("checkpoints")
      .select(sql<number | string | null>`sum(length(content))`.as("sum"))
      .where("episode", "=", episode)
      .executeTakeFirstOrThrow();
    const bytes = Number(sum);
    if (bytes === 0) return;
    if (bytes > kept.perEpisode) return this.drop(db);

    const { last } = await db
      .selectFrom("kept_checkpoints")
      .select(({ fn }) => fn.max<number | null>("position").as("last"))
      .executeTakeFirstOrThrow();
    const position = Number(last) + bytes;
    await db
      .insertInto("kept_checkpoints")
      .values({ episode, position })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    // The oldest that stays may begin one episode's worth before its position.
    const oldest = position - kept.inAll + kept.perEpisode;
    if (oldest <= 0) return;
    const old = db.selectFrom("kept_checkpoints").select("episode").where("position", "<", oldest);
    await db.deleteFrom("checkpoints").where("episode", "in", old).execute();
    await db.deleteFrom("kept_checkpoints").where("position", "<", oldest).execute();
  }
}

/** The run has ended, so its unfinished episodes are never resumed. */
export async function dropUnfinished(db: Database, run: string): Promise<void> {
  const unfinished = db
    .selectFrom("episodes")
    .select("id")
    .where("run", "=", run)
    .where("outcome", "is", null);
  await db.deleteFrom("checkpoints").where("episode", "in", unfinished).execute();
}
