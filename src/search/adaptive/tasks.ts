/** Which tasks to run. */
import { type Random, shuffled } from "../random.js";
import type { Estimate } from "./gaussian.js";
import { at, best, normalBelow, range } from "./numbers.js";
import type { SearchState } from "./state.js";
import { t } from "./tune.js";

export class TaskPicker {
  private readonly runs: number[];
  private readonly planned: number[];
  private readonly order: number[];
  private readonly information: number[];
  private picks = 0;

  constructor(
    private readonly state: SearchState,
    private readonly estimates: readonly Estimate[],
    random: Random,
  ) {
    this.order = shuffled(range(estimates.length), random);
    this.runs = estimates.map(() => 0);
    this.planned = estimates.map(() => 0);
    for (const { outcomes } of state.arms) {
      for (const code of outcomes) this.runs[code < 0 ? -1 - code : code]!++;
    }
    for (const { job } of state.tickets) if (job.kind === "episode") this.planned[job.task]!++;
    this.information = estimates.map(({ mean, variance }) => {
      const width = variance + 1.6;
      return Math.exp(-(mean ** 2) / (2 * width)) / Math.sqrt(width);
    });
  }

  evidence(count: number): number[] {
    const training = this.order.filter((task) => task < this.state.settings.sizes.train);
    const chosen: number[] = [];
    const chance = (task: number): number => {
      const { mean, variance } = at(this.estimates, task);
      return normalBelow(mean / Math.sqrt(1 + variance));
    };
    for (const index of range(Math.min(count, training.length))) {
      const left = training.filter((task) => !chosen.includes(task));
      const task = best(
        left,
        (task) =>
          (index % 4 === 3 ? chance(task) : 1 - chance(task)) / (1 + 0.3 * at(this.runs, task)),
      );
      chosen.push(task);
      this.planned[task]!++;
    }
    return chosen;
  }

  race(studied: ReadonlySet<number>): number {
    const floor = ++this.picks % t("floor", 6) === 0;
    const task = best(this.order, (task) => {
      const runs = at(this.runs, task),
        planned = at(this.planned, task);
      const { variance } = at(this.estimates, task);
      const value = floor
        ? 1 / (1 + runs + planned)
        : (at(this.information, task) * (1 + t("expl", 0) * variance)) /
          (1 +
            t("rep", 1) * this.state.scales.interaction ** 2 * (runs + planned) +
            t("plan", 0.1) * planned * variance);
      return studied.has(task) ? value - 10 : value;
    });
    this.planned[task]! += 2;
    return task;
  }
}
