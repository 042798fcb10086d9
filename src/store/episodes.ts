import type { Selectable, UpdateObject } from "kysely";
import { type Outcome, outcomeSchema } from "../domain/comparison.js";
import {
  type EpisodeKey,
  type Grade,
  gradeSchema,
  type Purpose,
  type Work,
  workSchema,
} from "../domain/episode.js";
import { type Entry, entrySchema } from "../domain/journal.js";
import { isRaced } from "../domain/purpose.js";
import { CheckpointStore } from "./checkpoints.js";
import { addCharge, type Charge, type Role, roleSchema } from "./ledger.js";
import type { Database, Tables } from "./schema.js";

/** An episode is found by what it is. `id` is only the name that it gets if it is new. */
export type EpisodeIdentity = EpisodeKey & { id: string; run: string; role: Role };

function keyColumns({
  run,
  role,
  purpose,
  harness,
  task,
  repeat,
}: EpisodeIdentity): Omit<EpisodeIdentity, "id"> {
  return { run, role, purpose, harness, task, repeat };
}

export type Episode = EpisodeIdentity & {
  generation: number;
  /** Attempts that broke for reasons other than a crash or an outage. */
  failures: number;
  tokens: number;
  work: Work | undefined;
  grade: Grade | undefined;
};

/** What the episode would have taken had it shared nothing with another. */
export function tokensOf({ tokens, work }: Episode): number {
  return tokens + (work?.fork?.sharedTokens ?? 0);
}

/** A later attempt has claimed the episode, so this one may not write. */
export class SupersededError extends Error {
  override readonly name = "SupersededError";
}

function toEpisode(row: Selectable<Tables["episodes"]>): Episode {
  const { id, run, purpose, harness, task, repeat, generation, failures, tokens } = row;
  return {
    id,
    run,
    purpose,
    harness,
    task,
    repeat,
    generation,
    failures,
    tokens,
    role: roleSchema.parse(row.role),
    work: row.work === null ? undefined : workSchema.parse(JSON.parse(row.work)),
    grade: row.grade === null ? undefined : gradeSchema.parse(JSON.parse(row.grade)),
  };
}

export class EpisodeStore {
  constructor(private readonly db: Database) {}

  /**
   * Creates the episode or takes it over, shutting out every earlier attempt. A new executor
   * episode is counted in the same transaction, and refused if the run has `episodeLimit` already.
   */
  claim(identity: EpisodeIdentity, episodeLimit = Infinity): Promise<Claim | undefined> {
    return this.db.transaction().execute(async (db) => {
      const existing = await db
        .updateTable("episodes")
        .set((row) => ({ attempt: row("attempt", "+", 1) }))
        .where((row) => row.and(keyColumns(identity)))
        .returningAll()
        .executeTakeFirst();
      if (existing) return new Claim(this.db, toEpisode(existing), existing.attempt);

      if (identity.role === "executor") {
        const counted = await db
          .updateTable("runs")
          .set((row) => ({ episodes: row("episodes", "+", 1) }))
          .where("id", "=", identity.run)
          .where("episodes", "<", Math.min(episodeLimit, 2 ** 31 - 1))
          .executeTakeFirst();
        if (counted.numUpdatedRows === 0n) return undefined;
      }
      const created = await db
        .insertInto("episodes")
        .values({ ...identity, attempt: 1 })
        .returningAll()
        .executeTakeFirstOrThrow();
      return new Claim(this.db, toEpisode(created), created.attempt);
    });
  }

  async find(id: string): Promise<Episode | undefined> {
    const row = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where("id", "=", id)
      .executeTakeFirst();
    return row && toEpisode(row);
  }

  async findByKey(identity: EpisodeIdentity): Promise<Episode | undefined> {
    const row = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where((row) => row.and(keyColumns(identity)))
      .executeTakeFirst();
    return row && toEpisode(row);
  }

  /** Nothing, unless exactly one episode's id begins so. */
  async findByPrefix(prefix: string): Promise<Episode | undefined> {
    const [row, another] = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where("id", ">=", prefix)
      .where("id", "<", `${prefix}g`)
      .limit(2)
      .execute();
    return row && !another && prefix !== "" ? toEpisode(row) : undefined;
  }

  /** Ordered by purpose, task and repeat, whatever order they ran in. */
  async list(run: string, purpose?: Purpose, task?: number): Promise<Episode[]> {
    const rows = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where("run", "=", run)
      .$if(purpose !== undefined, (query) => query.where("purpose", "=", purpose ?? ""))
      .$if(task !== undefined, (query) => query.where("task", "=", task ?? 0))
      .orderBy("purpose")
      .orderBy("task")
      .orderBy("repeat")
      .execute();
    return rows.map(toEpisode);
  }

  /** The episode of one of the adaptive protocol's jobs, whose id is its repeat. */
  async ofJob(run: string, task: number, job: number): Promise<Episode | undefined> {
    const rows = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where((row) => row.and({ run, task, repeat: job }))
      .execute();
    return rows.map(toEpisode).find(({ purpose }) => isRaced(purpose));
  }

  /** The executor's episodes whose purpose begins so. */
  async countUnder(run: string, prefix: Purpose): Promise<number> {
    const { count } = await this.db
      .selectFrom("episodes")
      .select(({ fn }) => fn.countAll<number>().as("count"))
      .where((row) => row.and({ run, role: "executor" }))
      .where("purpose", "like", `${prefix}%`)
      .executeTakeFirstOrThrow();
    return count;
  }

  async passesOf(run: string, task: number): Promise<Episode[]> {
    const rows = await this.db
      .selectFrom("episodes")
      .selectAll()
      .where((row) => row.and({ run, role: "executor", outcome: "pass", task }))
      .orderBy("purpose")
      .orderBy("repeat")
      .execute();
    return rows.map(toEpisode);
  }

  async countOutcomes(run: string): Promise<Record<Outcome, number>> {
    const rows = await this.db
      .selectFrom("episodes")
      .select(({ fn }) => ["outcome", fn.countAll<number>().as("count")])
      .where("run", "=", run)
      .where("role", "=", "executor")
      .where("outcome", "is not", null)
      .groupBy("outcome")
      .execute();
    const counts = { pass: 0, fail: 0, error: 0 };
    for (const row of rows) counts[outcomeSchema.parse(row.outcome)] = row.count;
    return counts;
  }

  /** The tokens of the executor's episodes that have an outcome. */
  async finishedTokens(run: string): Promise<number> {
    const { tokens } = await this.db
      .selectFrom("episodes")
      .select(({ fn }) => fn.sum<number | string | null>("tokens").as("tokens"))
      .where((row) => row.and({ run, role: "executor" }))
      .where("outcome", "is not", null)
      .executeTakeFirstOrThrow();
    return Number(tokens);
  }

  /** Those of a finished episode may be gone. */
  checkpointsOf(id: string): CheckpointStore {
    return new CheckpointStore(this.db, id);
  }

  async journal({ id, generation }: Pick<Episode, "id" | "generation">): Promise<Entry[]> {
    const rows = await this.db
      .selectFrom("journal")
      .select("entry")
      .where("episode", "=", id)
      .where("generation", "=", generation)
      .orderBy("sequence")
      .execute();
    return rows.map((row) => entrySchema.parse(JSON.parse(row.entry)));
  }
}

/** The right to write one episode, until another attempt claims it. */
export class Claim {
  /** What is put here is stored by the next `append` at the latest, in the same transaction. */
  readonly checkpoints: CheckpointStore;

  constructor(
    private readonly db: Database,
    readonly episode: Episode,
    private readonly attempt: number,
  ) {
    this.checkpoints = new CheckpointStore(db, episode.id);
  }

  /** Stores entries together with what they cost. The cost stands even if they are refused. */
  async append(
    firstSequence: number,
    entries: readonly Entry[],
    charge?: Charge,
    bookmark?: string,
  ): Promise<void> {
    const { id, run, role, generation } = this.episode;
    const tokens = charge ? charge.usage.inputTokens + charge.usage.outputTokens : 0;
    const pieces = this.checkpoints.waiting();
    const accepted = await this.db.transaction().execute(async (db) => {
      const isLatest = await this.tryUpdate(db, { tokens: (row) => row("tokens", "+", tokens) });
      if (isLatest) await this.checkpoints.write(db, pieces);
      if (isLatest && bookmark) await this.checkpoints.writeBookmark(db, bookmark);
      for (const [offset, entry] of (isLatest ? entries : []).entries()) {
        const sequence = firstSequence + offset;
        await db
          .insertInto("journal")
          .values({ episode: id, generation, sequence, entry: JSON.stringify(entry) })
          .execute();
      }
      // Last, since all of a run's episodes wait for this one row.
      if (charge) await addCharge(db, run, role, charge);
      return isLatest;
    });
    if (!accepted) throw this.superseded();
    this.checkpoints.written(pieces);
  }

  /** Begins a new generation of the journal. The old one stays, and so does its cost. */
  async restart(reason: string): Promise<void> {
    await this.update({ generation: this.episode.generation + 1, work: null });
    await this.checkpoints.drop();
    this.episode.generation += 1;
    this.episode.work = undefined;
    await this.append(0, [{ kind: "restart", reason }]);
  }

  async countFailure(): Promise<void> {
    await this.update({ failures: this.episode.failures + 1 });
    this.episode.failures += 1;
  }

  async saveWork(work: Work): Promise<void> {
    await this.update({ work: JSON.stringify(work) });
    this.episode.work = work;
  }

  async finish(grade: Grade): Promise<void> {
    await this.db.transaction().execute(async (db) => {
      const columns = { outcome: grade.outcome, grade: JSON.stringify(grade) };
      if (!(await this.tryUpdate(db, columns))) throw this.superseded();
      await this.checkpoints.retire(db);
      if (!grade.carried) return;
      await db
        .updateTable("runs")
        .set((row) => ({ episodes: row("episodes", "-", 1) }))
        .where("id", "=", this.episode.run)
        .execute();
    });
    this.episode.grade = grade;
  }

  private async update(columns: UpdateObject<Tables, "episodes">): Promise<void> {
    if (!(await this.tryUpdate(this.db, columns))) throw this.superseded();
  }

  private async tryUpdate(
    db: Database,
    columns: UpdateObject<Tables, "episodes">,
  ): Promise<boolean> {
    const updated = await db
      .updateTable("episodes")
      .set(columns)
      .where("id", "=", this.episode.id)
      .where("attempt", "=", this.attempt)
      .executeTakeFirst();
    return updated.numUpdatedRows > 0n;
  }

  private superseded(): SupersededError {
    return new SupersededError(`A later attempt has taken over episode ${this.episode.id}.`);
  }
}
