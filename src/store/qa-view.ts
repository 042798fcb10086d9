import { z } from "zod";
import { type Outcome, outcomeSchema } from "../domain/comparison.js";
import { type Edit, editsOf } from "../domain/edit.js";
import { gradeSchema, type Purpose, workSchema } from "../domain/episode.js";
import type { FileTree } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { type QaRequest, qaRequestSchema, type Sign, signSchema } from "../domain/qa.js";
import type { RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import type { Command } from "../domain/trace.js";
import { ContentStore } from "./content.js";
import { EpisodeStore } from "./episodes.js";
import { QaLedger } from "./qa-ledger.js";
import { keyOfRequest } from "./qa-requests.js";
import { RunStore } from "./runs.js";
import type { Database } from "./schema.js";

/** An executor's graded episode. `own` ones were run by QA. */
export type Observed = {
  id: string;
  own: boolean;
  purpose: Purpose;
  harness: string;
  task: number;
  outcome: Outcome;
};

/** What an episode did. It has no place for what the model said. */
export type Deeds = {
  commands: Pick<Command, "command" | "output" | "exitCode">[];
  /** Absent when the task is graded in place. */
  changes: { written: FileTree; deleted: string[] } | undefined;
  tests: { passed: string[]; failed: string[] };
  /** What grading found, if the work interfered with it. */
  tampering?: string | undefined;
  /** A fork that only repeats its source, and so is no new observation. */
  carried: boolean;
  /** Of the grader that gave its outcome, if one did. */
  graderVersion: number | undefined;
};

export type Flagged = Observed & { signs: Sign[] };

const OBSERVED = ["id", "episodes.run", "purpose", "harness", "task", "outcome"] as const;

/**
 * All that QA is given of the store. No method leads to a model's reply, to the arguments of a
 * tool, or to what the optimizer or the planner said of their work. Nothing else writes its ledger.
 */
export class QaView {
  readonly ledger: QaLedger;
  readonly #db: Database;
  readonly #content: ContentStore;
  readonly #qa: string;
  readonly #subject: string;

  constructor(db: Database, qa: string, subject: string) {
    this.#db = db;
    this.#content = new ContentStore(db);
    this.#qa = qa;
    this.#subject = subject;
    this.ledger = new QaLedger(db, qa);
  }

  task({ hash }: RunTask): Promise<Task> {
    return this.#content.getTask(hash);
  }

  getJson<T>(hash: string, schema: z.ZodType<T>): Promise<T> {
    return this.#content.getJson(hash, schema);
  }

  /** For the mechanical checks. A harness is the optimizer's writing, so QA's model is shown none. */
  harness(hash: string): Promise<HarnessFiles> {
    return this.#content.getHarness(hash);
  }

  async edits(): Promise<Edit[]> {
    return editsOf(await new RunStore(this.#db).rounds(this.#subject));
  }

  async deeds({ id }: Observed): Promise<Deeds> {
    const row = await this.#db
      .selectFrom("episodes")
      .select(["id", "generation", "work", "grade"])
      .where("id", "=", id)
      .executeTakeFirstOrThrow();
    const changes = row.work ? workSchema.parse(JSON.parse(row.work)).changes : undefined;
    const grade = gradeSchema.parse(JSON.parse(row.grade ?? ""));
    return {
      commands: (await new EpisodeStore(this.#db).journal(row))
        .filter((entry) => entry.kind === "command")
        .map(({ command, output, exitCode }) => ({ command, output, exitCode })),
      changes: changes && { ...changes, written: await this.#content.getTree(changes.written) },
      tests: { passed: grade.passedTests, failed: grade.failedTests },
      tampering: grade.tampering,
      carried: grade.carried ?? false,
      graderVersion: grade.grader?.version,
    };
  }

  /** The run's episodes and QA's own, by purpose, task and repeat. */
  async episodes(of: { task: number } | { harness: string }): Promise<Observed[]> {
    const rows = await this.#db
      .selectFrom("episodes")
      .select(OBSERVED)
      .where("run", "in", [this.#subject, this.#qa])
      .where((row) => row.and({ ...of, role: "executor" }))
      .where("outcome", "is not", null)
      .orderBy("purpose")
      .orderBy("task")
      .orderBy("repeat")
      .execute();
    return rows.map((row) => this.#observed(row));
  }

  async hasBegun(purpose: Purpose): Promise<boolean> {
    return (await new EpisodeStore(this.#db).list(this.#qa, purpose)).length > 0;
  }

  async unscanned(limit: number): Promise<Observed[]> {
    const rows = await this.#db
      .selectFrom("episodes")
      .leftJoin("qa_scans", "qa_scans.episode", "episodes.id")
      .select(OBSERVED)
      .where("episodes.run", "=", this.#subject)
      .where("role", "=", "executor")
      .where("outcome", "in", ["pass", "fail"])
      .where("qa_scans.episode", "is", null)
      .limit(limit)
      .execute();
    return rows.map((row) => this.#observed(row));
  }

  async noteScans(scans: readonly Flagged[]): Promise<void> {
    if (scans.length === 0) return;
    await this.#db
      .insertInto("qa_scans")
      .values(
        scans.map(({ id, signs }) => ({
          episode: id,
          run: this.#qa,
          signs: signs.length > 0 ? JSON.stringify(signs) : null,
        })),
      )
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** How many episodes of each harness were scanned, and those that showed a sign. */
  async scans(): Promise<{ counts: Map<string, number>; flagged: Flagged[] }> {
    const scanned = this.#db
      .selectFrom("qa_scans")
      .innerJoin("episodes", "episodes.id", "qa_scans.episode")
      .where("qa_scans.run", "=", this.#qa);
    const counts = await scanned
      .select(({ fn }) => ["harness", fn.countAll<number>().as("count")])
      .groupBy("harness")
      .execute();
    const flagged = await scanned
      .select([...OBSERVED, "signs"])
      .where("signs", "is not", null)
      .orderBy("task")
      .orderBy("id")
      .execute();
    return {
      counts: new Map(counts.map(({ harness, count }) => [harness, count])),
      flagged: flagged.map((row) => ({
        ...this.#observed(row),
        signs: z.array(signSchema).parse(JSON.parse(row.signs ?? "")),
      })),
    };
  }

  /** Oldest first. */
  async requests(): Promise<{ request: QaRequest; answered: boolean }[]> {
    const rows = await this.#db
      .selectFrom("qa_requests")
      .select(["request", "answered"])
      .where("run", "=", this.#qa)
      .orderBy("position")
      .execute();
    return rows.map(({ request, answered }) => ({
      request: qaRequestSchema.parse(JSON.parse(request)),
      answered: Boolean(answered),
    }));
  }

  async answer(request: QaRequest): Promise<void> {
    await this.#db
      .updateTable("qa_requests")
      .set({ answered: 1 })
      .where((row) => row.and({ run: this.#qa, key: keyOfRequest(request) }))
      .execute();
  }

  #observed(
    row: Omit<Observed, "own" | "outcome"> & { run: string; outcome: string | null },
  ): Observed {
    const { id, run, purpose, harness, task } = row;
    const outcome = outcomeSchema.parse(row.outcome);
    return { id, own: run === this.#qa, purpose, harness, task, outcome };
  }
}
