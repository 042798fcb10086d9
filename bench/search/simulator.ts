import type { Outcome } from "../../src/domain/comparison.js";
import { Clock } from "./clock.js";
import { type Key, named, normal, subkey, uniform } from "./draws.js";
import type { Edit } from "./edits.js";
import type { Harness, World } from "./world.js";

export const ROUNDS = 6;
export const CANDIDATES = 3;
export const PROBES_PER_CANDIDATE = 3;
/** In mean episodes. */
const OPTIMIZER_TIME = 1;
/** Of the logarithm of an episode's length. Half its variance belongs to the task. */
const LENGTH_SIGMA = 1;

export type Episode = {
  harness: Harness;
  task: number;
  situation: Key;
  outcome: Outcome;
  /** In mean episodes. */
  length: number;
  carried: boolean;
};

export type Proposed = { edit: Edit; harness: Harness };

/** Searches with about `budget` episodes, and returns the harness that it selects. */
export type Policy = (simulator: Simulator, budget: number) => Harness | Promise<Harness>;

/** The only source of outcomes, so no policy can get one that is not counted. */
export class Simulator {
  episodes = 0;
  readonly clock: Clock;
  private readonly played = new Map<Harness, { key: Key; repeats: Uint32Array }>();
  private readonly taskLengths: Key;

  constructor(readonly world: World) {
    this.clock = new Clock(world.parameters.slots);
    this.taskLengths = named(world.key, "length");
  }

  /** Counts an episode and decides it. No time passes. */
  play(harness: Harness, task: number, situation?: Key): Episode {
    this.episodes++;
    const key = this.nextKey(harness, task);
    const course = situation ?? subkey(key, 0);
    const passed = uniform(subkey(key, 1)) < this.world.chanceOfPass(harness, task, course);
    const length = this.lengthOf(task, subkey(key, 2));
    const outcome = passed ? "pass" : "fail";
    return { harness, task, situation: course, outcome, length, carried: false };
  }

  /** Free if nothing changes. Otherwise it is charged as a whole episode, in count and in time. */
  fork(harness: Harness, source: Episode): Episode {
    return this.world.behaveAlike(harness, source.harness, source.situation)
      ? { ...source, harness, carried: true }
      : this.play(harness, source.task, source.situation);
  }

  /** Runs each harness on each task, in alternation, and waits for the last episode. */
  sweep(harnesses: readonly Harness[], tasks: readonly number[]): Outcome[][] {
    const outcomes = harnesses.map((): Outcome[] => []);
    for (const task of tasks) {
      for (const [arm, harness] of harnesses.entries()) {
        const { outcome, length } = this.play(harness, task);
        outcomes[arm]?.push(outcome);
        this.clock.inSlot(length, () => {});
      }
    }
    this.clock.run();
    return outcomes;
  }

  /** One round's candidates, side by side. Each thinks, then probes in the next free slots. */
  proposeRound(parent: Harness, done: () => void = () => {}): Proposed[] {
    const proposed = Array.from({ length: CANDIDATES }, () => this.world.propose(parent));
    let probing = CANDIDATES * PROBES_PER_CANDIDATE;
    this.episodes += probing;
    const probed = (): void => {
      if (--probing === 0) done();
    };
    this.clock.after(OPTIMIZER_TIME, () => {
      for (const { edit } of proposed) {
        const key = subkey(named(this.world.key, "probe"), edit.number);
        for (let probe = 0; probe < PROBES_PER_CANDIDATE; probe++) {
          const task = edit.studied[probe % edit.studied.length] as number;
          this.clock.inSlot(this.lengthOf(task, subkey(key, probe)), probed, "first");
        }
      }
    });
    return proposed;
  }

  proposeWithoutProbes(parent: Harness): Proposed {
    this.clock.after(OPTIMIZER_TIME, () => {});
    this.clock.run();
    return this.world.propose(parent);
  }

  private nextKey(harness: Harness, task: number): Key {
    let played = this.played.get(harness);
    if (!played) {
      const repeats = new Uint32Array(harness.logits.length);
      played = { key: named(this.world.key, harness.id), repeats };
      this.played.set(harness, played);
    }
    const repeat = played.repeats[task] as number;
    played.repeats[task] = repeat + 1;
    return subkey(subkey(played.key, task), repeat);
  }

  private lengthOf(task: number, key: Key): number {
    const standard = (normal(subkey(this.taskLengths, task)) + normal(key)) / Math.SQRT2;
    return Math.exp(LENGTH_SIGMA * standard - LENGTH_SIGMA ** 2 / 2);
  }
}
