import { z } from "zod";
import type { Outcome } from "../domain/comparison.js";
import type { Purpose } from "../domain/episode.js";
import { type Contradiction, contradictionSchema } from "../domain/finding.js";
import type { HarnessFiles } from "../domain/harness.js";
import type { Entry } from "../domain/journal.js";
import type { OptimizerVersion } from "../domain/optimizer-version.js";
import { qaOf } from "../domain/qa.js";
import type { Round, RunTask } from "../domain/run.js";
import type { Task } from "../domain/task.js";
import type { Episode } from "./episodes.js";
import type { Store } from "./store.js";

export type TrainingEpisode = Pick<Episode, "repeat" | "work" | "grade"> & {
  position: number;
  taskId: string;
  outcome: Outcome;
  task(): Promise<Task>;
  journal(): Promise<Entry[]>;
};

/**
 * All that the optimizer's tools are given of the store. No method leads to a validation or test
 * task: rounds carry only scores and positions, and only training episodes are ever diagnosed.
 */
export class TrainingView {
  readonly #store: Store;
  readonly #run: string;
  readonly #tasks: ReadonlyMap<number, RunTask>;

  constructor(store: Store, run: string, tasks: readonly RunTask[]) {
    this.#store = store;
    this.#run = run;
    this.#tasks = new Map([...tasks.entries()].filter(([, { split }]) => split === "train"));
  }

  idOf(position: number): string {
    return this.#tasks.get(position)?.id ?? "";
  }

  /** The graded episodes of one purpose, or of one task within it. */
  async episodes(purpose: Purpose, only?: number): Promise<TrainingEpisode[]> {
    const { content, episodes } = this.#store;
    return (await episodes.list(this.#run, purpose, only)).flatMap((episode) => {
      const { repeat, work, grade, task: position } = episode;
      const task = this.#tasks.get(position);
      if (!task || !grade) return [];
      return {
        repeat,
        work,
        grade,
        position,
        taskId: task.id,
        outcome: grade.outcome,
        task: (): Promise<Task> => content.getTask(task.hash),
        journal: (): Promise<Entry[]> => episodes.journal(episode),
      };
    });
  }

  /** What a model answered when it was asked about one training task. */
  async answerTo(purpose: Purpose, position: number): Promise<string | undefined> {
    const { episodes } = this.#store;
    const [asked] = this.#tasks.has(position)
      ? await episodes.list(this.#run, purpose, position)
      : [];
    const journal = asked ? await episodes.journal(asked) : [];
    return journal.find((entry) => entry.kind === "model")?.reply?.content;
  }

  /** The journal of one of the optimizer's own conversations. */
  async conversation(purpose: Purpose): Promise<Entry[]> {
    const { episodes } = this.#store;
    const [held] = await episodes.list(this.#run, purpose);
    return held?.role === "optimizer" ? episodes.journal(held) : [];
  }

  diagnosis<T>(key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    return this.#store.diagnoses.find(this.#run, key, schema);
  }

  /**
   * QA's findings that speak against a claim, with their records from training tasks alone. They
   * are fixed when a round first asks, so that a conversation never sees them change.
   */
  contradictions(round: number): Promise<Contradiction[]> {
    const { findings, diagnoses } = this.#store;
    const qa = qaOf(this.#run);
    return diagnoses.ensure(this.#run, `qa/${round}`, z.array(contradictionSchema), async () => {
      const found: Contradiction[] = [];
      for (const entry of await findings.standings(qa)) {
        if (!entry.barred && entry.status !== "reopened") continue;
        const { records } = await findings.bundle(qa, entry);
        found.push({ ...entry, records: records.filter(({ split }) => split === "train") });
      }
      return z.array(contradictionSchema).parse(found);
    });
  }

  async roundsBefore(limit: number): Promise<Round[]> {
    return (await this.#store.runs.rounds(this.#run)).filter(({ round }) => round < limit);
  }

  optimizerVersions(): Promise<OptimizerVersion[]> {
    return this.#store.versions.list(this.#run);
  }

  getHarness(hash: string): Promise<HarnessFiles> {
    return this.#store.content.getHarness(hash);
  }

  putHarness(files: HarnessFiles): Promise<string> {
    return this.#store.content.putHarness(files);
  }
}
