/** Which tasks to run. */
import { type Random, shuffled } from "../random.js";
import type { Estimate } from "./gaussian.js";
import { at, best, normalBelow, range } from "./numbers.js";
import type { SearchState } from "./state.js";

/** One pick in this many goes to the task that has run least, however hopeless or easy it looks. */
const FLOOR_PERIOD = 6;
const PASS_PERIOD = 4;
/** What an episode says about an effect falls off with the task's probit like a bell of this variance. */
const INFORMATIVE_WIDTH = 1.6;

export class TaskPicker {
  /** Shuffled, to break ties. */
  private readonly tasks: number[];
  private readonly runs: number[];
  private readonly pending: number[];
  private readonly information: number[];
  private picks = 0;

  constructor(
    private readonly state: SearchState,
    private readonly estimates: readonly Estimate[],
    random: Random,
  ) {
    this.tasks = shuffled(range(estimates.length), random);
    this.runs = estimates.map(() => 0);
    this.pending = estimates.map(() => 0);
    for (const { passed, failed } of state.arms) {
      for (const task of [...passed, ...failed]) (this.runs[task] as number)++;
    }
    for (const { job } of state.tickets) if (job.kind === "episode") this.take(job.task);
    this.information = estimates.map(({ mean, variance }) => {
      const width = variance + INFORMATIVE_WIDTH;
      return Math.exp(-(mean ** 2) / (2 * width)) / Math.sqrt(width);
    });
  }

  /** Training tasks for the optimizer to read: three likely failures to each likely pass. */
  evidence(count: number): number[] {
    const { settings, edits } = this.state;
    const left = new Set(this.tasks.filter((task) => task < settings.sizes.train));
    const studied = new Set(edits.slice(-settings.candidates).flatMap((edit) => edit.studied));
    return range(Math.min(count, left.size)).map((index) => {
      const task = best([...left], (task) => {
        const { mean, variance } = at(this.estimates, task);
        const side = (index + 1) % PASS_PERIOD === 0 ? 1 : -1;
        const chance = normalBelow((side * mean) / Math.sqrt(1 + variance));
        // Tasks that have often been seen make way, so that rounds see different ones.
        return chance / (1 + 0.1 * at(this.runs, task) + (studied.has(task) ? 0.5 : 0));
      });
      left.delete(task);
      return this.take(task);
    });
  }

  /** The task on which an episode would say most. It is one of `studied` only if all are. */
  race(studied: ReadonlySet<number>): number {
    const isFloor = ++this.picks % FLOOR_PERIOD === 0;
    const task = best(this.tasks, (task) => {
      const value = isFloor
        ? 1 / (1 + at(this.runs, task) + at(this.pending, task))
        : this.valueOf(task);
      return studied.has(task) ? value - 1 : value;
    });
    return this.take(task);
  }

  /** Notes that one more episode will run on the task. */
  take(task: number): number {
    (this.pending[task] as number)++;
    return task;
  }

  /** Repeats count for less the more that edits vary by task, and the less this one is known. */
  private valueOf(task: number): number {
    const pending = at(this.pending, task);
    const repeats = ((at(this.runs, task) + pending) * this.state.scales.interaction ** 2) / 2;
    const blind = 0.05 * pending * at(this.estimates, task).variance;
    return at(this.information, task) / (1 + repeats + blind);
  }
}
