/** The episodes and proposals that one step starts. */
import type { Random } from "../random.js";
import { CONFIRMATION, nextRoundBudget, type RoundBudget, unspent } from "./budget.js";
import { differing, members } from "./edit-set.js";
import type { EpisodeJob } from "./jobs.js";
import { modelFor, standingsOf } from "./judging.js";
import { bestArm, cleanShare } from "./merging.js";
import { at, range } from "./numbers.js";
import {
  type Arm,
  type Fork,
  hasVerdict,
  type SearchState,
  type Ticket,
  type Wishes,
} from "./state.js";
import { TaskPicker } from "./tasks.js";

/** With fewer pairs of edits merging than this, a poor edit in a parent is there for good. */
const LEAST_CLEAN_SHARE = 0.35;
/** A race with fewer episodes than this for each candidate is thin. */
const THIN_RACE = 6;
/** Beside a round, the next step waits for a race's first pairs, and not for its last. */
const PAIRS = { awaited: 8, deferred: 16 };
/** Where edits can be forked, the parent takes a side in one of this many pairs, to give sources. */
const SOURCE_PERIOD = 3;

export class Planner {
  private readonly favourite: Arm;
  private readonly parent: Arm;
  private readonly rivals: [Arm, Arm][];
  private readonly picker: TaskPicker;

  constructor(
    private readonly state: SearchState,
    wishes: Wishes,
    private readonly forks: readonly Fork[],
    random: Random,
  ) {
    const { arms, scales } = state;
    this.favourite = bestArm(arms, wishes.selection);
    this.parent = bestArm(arms, wishes.parent);
    this.rivals = wishes.rivals
      .map(([one, other]): [Arm, Arm] => [bestArm(arms, one), bestArm(arms, other)])
      .filter(([one, other]) => one !== other);
    this.picker = new TaskPicker(state, modelFor(state, this.parent).fit(scales).tasks, random);
  }

  plan(): void {
    const budget = nextRoundBudget(this.state);
    if (budget) this.continueRounds(budget);
    else this.finish();
  }

  private continueRounds({ evidence, race }: RoundBudget): void {
    const { state } = this;
    const races = this.racesBeforeRound(race);
    if (state.stepsSinceRound++ < races && this.race(race / races, false)) return;
    this.openRound(evidence);
    // With nothing to race yet, the episodes go to learning the tasks.
    if (state.roundsOpened === 1) this.runAlone(this.parent, Math.floor(race / 2));
    else if (races === 0) this.race(race, true);
  }

  /**
   * A race usually runs beside the next round, whose parent takes the new edits on trust. That needs
   * merges that work and episodes to spare, so that a bad edit can be found and taken out later.
   */
  private racesBeforeRound(episodes: number): number {
    if (this.isThin(episodes)) return 1;
    return cleanShare(this.state) < LEAST_CLEAN_SHARE ? 2 : 0;
  }

  private isThin(episodes: number): boolean {
    return episodes < THIN_RACE * this.state.settings.candidates;
  }

  private openRound(evidence: number): void {
    const { state, parent } = this;
    const round = ++state.roundsOpened;
    state.stepsSinceRound = 0;
    for (const task of this.picker.evidence(evidence))
      this.run(parent, { task, evidenceFor: round });
    const standings = standingsOf(state);
    state.tickets.push({
      job: { kind: "proposals", id: state.nextId++, round, parent: parent.harness, standings },
      handedOut: false,
      readAt: state.step,
    });
  }

  private finish(): void {
    const { state, favourite } = this;
    const left = unspent(state);
    const racesLeft = Math.max(1, this.racesBeforeRound(left)) - state.stepsSinceRound++;
    if (racesLeft > 0) this.race((left - CONFIRMATION) / racesLeft, false);
    const isUnproven = favourite.harness !== state.incumbent && !hasVerdict(favourite);
    // A harness whose episodes give only errors must not use up the budget, two at a time.
    if (state.tickets.length === 0 && isUnproven && favourite.errors < CONFIRMATION) {
      this.runAlone(favourite, Math.min(left, CONFIRMATION));
    }
  }

  /** Forks, and then pairs of rivals. Returns whether it started anything. */
  private race(episodes: number, besideRound: boolean): boolean {
    const { state, rivals, parent, picker } = this;
    const forks = this.forks.slice(0, Math.max(0, Math.floor(episodes / 2)));
    for (const fork of forks) this.run(fork, { task: fork.task, source: fork.source }, { fork });
    const pairs = rivals.length > 0 ? Math.max(0, Math.floor((episodes - forks.length) / 2)) : 0;
    const awaited = besideRound ? Math.max(PAIRS.awaited, pairs - PAIRS.deferred) : pairs;
    const wantsSources = besideRound && state.edits.some(({ forkable }) => forkable);
    for (const index of range(pairs)) {
      const [rival, other] = at(rivals, index % rivals.length);
      const one = wantsSources && index % SOURCE_PERIOD === 0 && other !== parent ? parent : rival;
      const studied = this.studiedFor(differing(one.edits, other.edits));
      const readAt = state.step + (index < awaited ? 0 : 1);
      const task = picker.race(studied);
      this.run(one, { task }, { readAt });
      // A thin race must cover more tasks than pairs could, and leans on their history instead.
      this.run(
        other,
        { task: this.isThin(episodes) ? picker.race(studied) : picker.take(task) },
        { readAt },
      );
    }
    return forks.length + pairs > 0;
  }

  private runAlone(arm: Arm, episodes: number): void {
    const studied = this.studiedFor(members(arm.edits));
    for (let count = 0; count < episodes; count++)
      this.run(arm, { task: this.picker.race(studied) });
  }

  private studiedFor(edits: readonly number[]): Set<number> {
    return new Set(edits.flatMap((edit) => at(this.state.edits, edit).studied));
  }

  private run(
    { harness }: { harness: string },
    details: Pick<EpisodeJob, "task" | "evidenceFor" | "source">,
    notes: Partial<Pick<Ticket, "readAt" | "fork">> = {},
  ): void {
    const { state } = this;
    const job: EpisodeJob = { kind: "episode", id: state.nextId++, harness, ...details };
    state.tickets.push({ job, handedOut: false, readAt: state.step, ...notes });
  }
}
