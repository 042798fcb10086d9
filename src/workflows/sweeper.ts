import type { Outcome } from "../domain/comparison.js";
import type { Arm } from "../domain/episode.js";
import type { EvolutionInput } from "../domain/workflow.js";
import { activities } from "./activities.js";
import { evaluate, positions } from "./evaluation.js";

export type Swept = { tasks: readonly number[]; outcomes: Outcome[]; harnessErrors: number };

/** Runs harnesses once on each of some tasks, and reads back the outcomes. */
export class Sweeper {
  readonly train: number[];
  readonly validation: number[];

  constructor(private readonly input: EvolutionInput) {
    this.train = positions(0, input.sizes.train);
    this.validation = positions(input.sizes.train, input.sizes.validation);
  }

  /** `tasks` must be in ascending order, as the outcomes are. */
  async all(arms: readonly Arm[], tasks: readonly number[]): Promise<Swept[]> {
    const { run, concurrency } = this.input;
    await evaluate({ run, concurrency, arms, tasks, repeats: 1 });
    const sweeps = await activities.readSweeps(run, arms);
    return sweeps.map((sweep) => ({ tasks, ...sweep }));
  }

  async one(arm: Arm, tasks: readonly number[]): Promise<Swept> {
    return (await this.all([arm], tasks))[0] as Swept;
  }
}
