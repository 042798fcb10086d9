import { sql } from "kysely";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { configSchema } from "../../src/domain/config.js";
import type { Arm, Work } from "../../src/domain/episode.js";
import { hashValue } from "../../src/domain/hash.js";
import type { Entry } from "../../src/domain/journal.js";
import { qaOf } from "../../src/domain/qa.js";
import { type RunSpec, type RunTask, runSpecSchema } from "../../src/domain/run.js";
import type { Split } from "../../src/domain/task.js";
import { seededRandom } from "../../src/search/random.js";
import { QaLedger } from "../../src/store/qa-ledger.js";
import type { Database } from "../../src/store/schema.js";
import { openSqlite } from "../../src/store/sqlite.js";
import { openStore, type Store } from "../../src/store/store.js";
import { times } from "../diagnosis/draws.js";
import { inventGrade, inventJournal, USAGE } from "./journals.js";

const STEPS = [8, 32] as const;

/** Writes a run that never took place into a store. No model or sandbox is involved. */
export class RunWriter {
  readonly store: Store;
  readonly random = seededRandom(1);
  readonly tasks: RunTask[] = [];
  private readonly db: Database;

  constructor(
    home: string,
    readonly run: string,
  ) {
    this.store = openStore(home);
    this.db = openSqlite(home);
  }

  /** Returns their positions. */
  async addTasks(count: number, split?: Split): Promise<number[]> {
    const first = this.tasks.length;
    for (let position = first; position < first + count; position++) {
      const id = `project-${position % 97}__issue-${1000 + position}`;
      const hash = await this.store.content.putTask({
        id,
        family: id,
        instruction: `Loading fails when an option is missing.\n${"It should use the default. ".repeat(40)}`,
        environment: { kind: "files" },
        variables: {},
        agent: {},
        verifier: { timeoutSeconds: 60, variables: {} },
        solution: { variables: {} },
        files: { environment: [], tests: [], solution: [] },
      });
      const expectedTests = inventGrade(true, this.random).passedTests;
      const grading = { mode: "fresh" as const, expectedTests, editable: [], manifest: hash };
      this.tasks.push({ id, family: id, hash, split, grading });
    }
    return times(count, (index) => first + index);
  }

  async create(
    spec: Pick<RunSpec, "kind" | "harnesses"> & Partial<RunSpec>,
    rounds = 0,
  ): Promise<void> {
    const model = { model: "openai-compatible/invented", baseUrl: "http://127.0.0.1:9/v1" };
    const config = configSchema.parse({
      tasks: "tasks",
      executor: model,
      optimizer: model,
      protocol: "paper",
      budget: { episodes: 20_000 },
      note: "These episodes were invented for a benchmark. None of them ran.",
    });
    const none = { docker: {}, variables: [], hidden: [], rejected: [], reservedEpisodes: 0 };
    const given = {
      ...none,
      config,
      sandbox: "bubblewrap",
      repeats: 1,
      estimatedEpisodes: 0,
      ...spec,
    };
    await this.store.runs.create({
      id: this.run,
      spec: runSpecSchema.parse(given),
      tasks: this.tasks,
      progress: { round: rounds, rounds, phase: "testing", best: spec.harnesses[0] },
    });
  }

  /** Gives the run a QA that is at rest, and returns its ledger. */
  async addQa(): Promise<QaLedger> {
    const spec = await this.store.runs.spec(this.run);
    const qa = { subject: this.run, everyMinutes: 60 };
    await this.store.runs.create({
      id: qaOf(this.run),
      spec: { ...spec, kind: "qa", qa },
      tasks: this.tasks,
      progress: { round: 0, rounds: 0, phase: "idle", best: spec.harnesses[0] },
    });
    // Each bundle is a transaction of its own, and nothing here needs to survive a crash.
    await sql`pragma synchronous = off`.execute(this.db);
    return new QaLedger(this.db, qaOf(this.run));
  }

  /** One episode for each task. A task passes by its own ease, the harness's `skill`, and luck. */
  sweep(arm: Arm, tasks: readonly number[], skill: number, repeat = 0): Promise<void> {
    return this.db.transaction().execute(async (db) => {
      for (const task of tasks) {
        const passes = ((task * 37) % 100) + uniformInt(this.random, -20, 20) < 100 * skill;
        const journal = inventJournal(uniformInt(this.random, ...STEPS), this.random);
        await this.insert(db, { ...arm, task, repeat }, journal, passes);
      }
    });
  }

  /** An episode without a verdict is the optimizer's. Returns its id. */
  episode(
    arm: Arm & { task: number; repeat: number },
    journal: Entry[],
    passes?: boolean,
  ): Promise<string> {
    return this.db.transaction().execute((db) => this.insert(db, arm, journal, passes));
  }

  async close(): Promise<void> {
    await this.store.close();
    await this.db.destroy();
  }

  private async insert(
    db: Database,
    key: Arm & { task: number; repeat: number },
    journal: Entry[],
    passes: boolean | undefined,
  ): Promise<string> {
    const { run } = this;
    const id = hashValue([run, key]).slice(0, 16);
    const turns = journal.filter(({ kind }) => kind === "model").length;
    const grade = passes === undefined ? undefined : inventGrade(passes, this.random);
    const use = { counts: {}, errors: 0 };
    const work: Work = {
      ending: "submitted",
      turns,
      use,
      checked: true,
      changedFiles: ["src/cli.py"],
    };
    await db
      .insertInto("episodes")
      .values({
        ...{ id, run, attempt: 1, ...key },
        role: grade ? "executor" : "optimizer",
        tokens: turns * (USAGE.inputTokens + USAGE.outputTokens),
        ...(grade && {
          work: JSON.stringify(work),
          outcome: grade.outcome,
          grade: JSON.stringify(grade),
        }),
      })
      .execute();
    const rows = journal.map((entry, sequence) => ({
      episode: id,
      generation: 0,
      sequence,
      entry: JSON.stringify(entry),
    }));
    await db.insertInto("journal").values(rows).execute();
    await db
      .updateTable("runs")
      .set((row) => ({ episodes: row("episodes", "+", grade ? 1 : 0) }))
      .where("id", "=", run)
      .execute();
    return id;
  }
}
