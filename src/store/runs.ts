import { sql, type Updateable } from "kysely";
import { type Budget, budgetSchema } from "../domain/config.js";
import { InputError } from "../domain/errors.js";
import { initialVersion } from "../domain/optimizer-version.js";
import { purposes } from "../domain/purpose.js";
import { isCompanion } from "../domain/qa.js";
import {
  type Conclusion,
  conclusionSchema,
  type Pause,
  type Progress,
  pauseSchema,
  progressSchema,
  type Round,
  type RunSpec,
  type RunTask,
  roundSchema,
  runSpecSchema,
  runTaskSchema,
  type Spend,
} from "../domain/run.js";
import { MS_PER_HOUR } from "../domain/time.js";
import { dropUnfinished } from "./checkpoints.js";
import { addCharge, type Charge, type LedgerLine, type Role, readLedger } from "./ledger.js";
import type { Database, Tables } from "./schema.js";
import { addVersion } from "./versions.js";

/** The part of a run that changes. Small, since it is read before every paid call. */
export type RunState = {
  budget: Budget;
  progress: Progress;
  pause: Pause | undefined;
  concluded: boolean;
  spent: Spend;
  ledger: LedgerLine[];
};

export type NewRun = {
  id: string;
  spec: RunSpec;
  tasks: readonly RunTask[];
  progress: Progress;
  conclusion?: Conclusion;
};

function noSuchRun(id: string): InputError {
  return new InputError(`There is no run named "${id}". \`pawl list\` shows this home's runs.`);
}

async function insertRun(
  db: Database,
  { id, spec, tasks, progress, conclusion }: NewRun,
): Promise<boolean> {
  const created = await db
    .insertInto("runs")
    .values({
      id,
      kind: spec.kind,
      spec: JSON.stringify(spec),
      budget: JSON.stringify(spec.config.budget),
      progress: JSON.stringify(progress),
      conclusion: conclusion && JSON.stringify(conclusion),
      created_at: Date.now(),
      ticked_at: Date.now(),
    })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  if (!created.numInsertedOrUpdatedRows) return false;
  if (spec.optimizerHarness) await addVersion(db, id, initialVersion(spec.optimizerHarness));
  for (const [position, task] of tasks.entries()) {
    const { hash, split = null } = task;
    await db
      .insertInto("run_tasks")
      .values({ run: id, position, hash, split, task: JSON.stringify(task) })
      .execute();
  }
  return true;
}

export class RunStore {
  constructor(private readonly db: Database) {}

  /** Creates a run and its companions together. Returns false, and changes nothing, if its id is taken. */
  create(run: NewRun, ...companions: NewRun[]): Promise<boolean> {
    return this.db.transaction().execute(async (db) => {
      if (!(await insertRun(db, run))) return false;
      for (const companion of companions) await insertRun(db, companion);
      return true;
    });
  }

  async has(id: string): Promise<boolean> {
    return (
      (await this.db.selectFrom("runs").select("id").where("id", "=", id).execute()).length > 0
    );
  }

  /** Tells a run from a deleted one of the same name. */
  async createdAt(id: string): Promise<number> {
    const row = await this.db
      .selectFrom("runs")
      .select("created_at")
      .where("id", "=", id)
      .executeTakeFirstOrThrow(() => noSuchRun(id));
    return row.created_at;
  }

  /** Oldest first. The QA that stands beside a run is not among them. */
  async list(): Promise<{ id: string; createdAt: number; concluded: boolean }[]> {
    const rows = await this.db
      .selectFrom("runs")
      .select(["id", "created_at", sql<number>`conclusion is not null`.as("concluded")])
      .orderBy("created_at")
      .execute();
    return rows
      .filter(({ id }) => !isCompanion(id))
      .map((row) => ({
        id: row.id,
        createdAt: row.created_at,
        concluded: Boolean(row.concluded),
      }));
  }

  /** The runs that have not ended, but for QA with nothing to do. Oldest first. */
  async active(): Promise<string[]> {
    const rows = await this.db
      .selectFrom("runs")
      .select("id")
      .where("conclusion", "is", null)
      .where("resting", "=", 0)
      .orderBy("created_at")
      .execute();
    return rows.map(({ id }) => id);
  }

  async hasOpen(kind: RunSpec["kind"]): Promise<boolean> {
    const open = this.db.selectFrom("runs").select("id").where("conclusion", "is", null);
    return (await open.where("kind", "=", kind).limit(1).executeTakeFirst()) !== undefined;
  }

  /** An experiment's runs, in their order. None, if the id names no experiment. */
  async ofExperiment(experiment: string): Promise<{ id: string; cell: string; ended: boolean }[]> {
    const rows = await this.db
      .selectFrom("runs")
      .select(["id", "spec", sql<number>`conclusion is not null`.as("ended")])
      .where("id", "like", `${experiment}.%`)
      .execute();
    return rows
      .flatMap(({ id, spec, ended }) => {
        const place = runSpecSchema.parse(JSON.parse(spec)).experiment;
        return place?.id === experiment ? { ...place, id, ended: Boolean(ended) } : [];
      })
      .sort((a, b) => a.position - b.position);
  }

  async spec(id: string): Promise<RunSpec> {
    const row = await this.db
      .selectFrom("runs")
      .select("spec")
      .where("id", "=", id)
      .executeTakeFirstOrThrow(() => noSuchRun(id));
    return runSpecSchema.parse(JSON.parse(row.spec));
  }

  async tasks(id: string): Promise<RunTask[]> {
    const rows = await this.db
      .selectFrom("run_tasks")
      .select("task")
      .where("run", "=", id)
      .orderBy("position")
      .execute();
    return rows.map((row) => runTaskSchema.parse(JSON.parse(row.task)));
  }

  async state(id: string): Promise<RunState> {
    const row = await this.db
      .selectFrom("runs")
      .select(["budget", "progress", "pause", "episodes", "active_ms"])
      .select(sql<number>`conclusion is not null`.as("concluded"))
      .where("id", "=", id)
      .executeTakeFirstOrThrow(() => noSuchRun(id));
    const ledger = await readLedger(this.db, id);
    const total = (amount: (line: LedgerLine) => number): number =>
      ledger.reduce((sum, line) => sum + amount(line), 0);
    return {
      budget: budgetSchema.parse(JSON.parse(row.budget)),
      progress: progressSchema.parse(JSON.parse(row.progress)),
      pause: row.pause === null ? undefined : pauseSchema.parse(JSON.parse(row.pause)),
      concluded: Boolean(row.concluded),
      spent: {
        episodes: row.episodes,
        modelCalls: total((line) => line.calls),
        tokens: total((line) => line.inputTokens + line.outputTokens),
        usd: ledger.some((line) => line.usd === null) ? null : total((line) => line.usd ?? 0),
        hours: row.active_ms / MS_PER_HOUR,
      },
      ledger,
    };
  }

  async conclusion(id: string): Promise<Conclusion | undefined> {
    const { conclusion } = await this.db
      .selectFrom("runs")
      .select("conclusion")
      .where("id", "=", id)
      .executeTakeFirstOrThrow(() => noSuchRun(id));
    return conclusion === null ? undefined : conclusionSchema.parse(JSON.parse(conclusion));
  }

  /** The first conclusion stands. */
  async conclude(id: string, conclusion: Conclusion): Promise<void> {
    await this.updateOpenRun(id, { conclusion: JSON.stringify(conclusion), pause: null });
    await dropUnfinished(this.db, id);
  }

  setProgress(id: string, progress: Progress): Promise<void> {
    const resting = Number(progress.phase === "idle");
    return this.updateOpenRun(id, { progress: JSON.stringify(progress), resting });
  }

  /** The first reason to pause stands, unless this one is to replace it. */
  async pause(id: string, cause: Omit<Pause, "since">, { replace = false } = {}): Promise<void> {
    await this.db
      .updateTable("runs")
      .set({ pause: JSON.stringify({ ...cause, since: Date.now() } satisfies Pause) })
      .where("id", "=", id)
      .$if(!replace, (query) => query.where("pause", "is", null))
      .where("conclusion", "is", null)
      .execute();
  }

  resume(id: string, budget: Budget): Promise<void> {
    return this.updateOpenRun(id, { pause: null, budget: JSON.stringify(budget) });
  }

  charge(id: string, role: Role, charge: Charge): Promise<void> {
    return addCharge(this.db, id, role, charge);
  }

  /** Adds the time since the last tick to the run's hours. A longer gap was no working time. */
  async tick(id: string, longestGapMs: number): Promise<void> {
    const now = Date.now();
    const gap = sql<number>`${now} - ticked_at`;
    await this.db
      .updateTable("runs")
      .set({
        active_ms: sql`active_ms + case when ${gap} between 0 and ${longestGapMs} then ${gap} else 0 end`,
        ticked_at: now,
      })
      .where("id", "=", id)
      .execute();
  }

  async putRound(id: string, round: Round): Promise<void> {
    const record = JSON.stringify(round);
    await this.db
      .insertInto("rounds")
      .values({ run: id, round: round.round, record })
      .onConflict((conflict) => conflict.columns(["run", "round"]).doUpdateSet({ record }))
      .execute();
  }

  async rounds(id: string): Promise<Round[]> {
    const rows = await this.db
      .selectFrom("rounds")
      .select("record")
      .where("run", "=", id)
      .orderBy("round")
      .execute();
    return rows.map((row) => roundSchema.parse(JSON.parse(row.record)));
  }

  /** Other runs that began a final test on any of this run's test tasks. */
  async otherTestUses(id: string): Promise<number> {
    const rows = await this.db
      .selectFrom("run_tasks as ours")
      .innerJoin("run_tasks as theirs", "theirs.hash", "ours.hash")
      .innerJoin("episodes", (join) =>
        join
          .onRef("episodes.run", "=", "theirs.run")
          .onRef("episodes.task", "=", "theirs.position"),
      )
      .select("theirs.run")
      .distinct()
      .where("ours.run", "=", id)
      .where("ours.split", "=", "test")
      .where("theirs.run", "!=", id)
      .where("episodes.purpose", "=", purposes.test("baseline"))
      .execute();
    return rows.length;
  }

  private async updateOpenRun(id: string, columns: Updateable<Tables["runs"]>): Promise<void> {
    await this.db
      .updateTable("runs")
      .set(columns)
      .where("id", "=", id)
      .where("conclusion", "is", null)
      .execute();
  }
}
