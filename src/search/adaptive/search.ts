/**
 * The `adaptive` protocol. It moves in steps, and each step reads a set of results that was fixed when
 * their jobs were made, so nothing depends on which episode finished first.
 */
import { type Random, seededRandom } from "../random.js";
import { CONFIRMATION, unspent } from "./budget.js";
import { differing } from "./edit-set.js";
import type { EditId, Job, Result, Settings, Standings } from "./jobs.js";
import { drawWishes, estimateEffects, selectIncumbent, standingsOf } from "./judging.js";
import { forgetClosed, nextRecipes } from "./merging.js";
import { at } from "./numbers.js";
import { Planner } from "./planning.js";
import { possibleForks, read } from "./reading.js";
import {
  armOf,
  initialState,
  isBarred,
  type SearchState,
  type Ticket,
  type Wishes,
} from "./state.js";

export { minimumEpisodes } from "./budget.js";
export type { SearchState } from "./state.js";

/** How many changes of one edit a step may try for each wish. */
const BUILDING_PASSES = 5;

export class AdaptiveSearch {
  static start(settings: Settings): AdaptiveSearch {
    const search = new AdaptiveSearch(initialState(settings));
    search.advance();
    return search;
  }

  constructor(readonly state: SearchState) {}

  get done(): boolean {
    return this.state.done;
  }

  /** The jobs that may start now and were not handed out before, most urgent first. */
  due(): Job[] {
    const ready = this.state.tickets.filter(
      ({ job, handedOut }) => !handedOut && this.isReady(job),
    );
    for (const ticket of ready) ticket.handedOut = true;
    return ready.map(({ job }) => job);
  }

  settle(id: number, result: Result): void {
    const ticket = this.state.tickets.find(({ job }) => job.id === id);
    if (!ticket?.handedOut || isSettled(ticket)) throw new Error(`Job ${id} is not running.`);
    ticket.result = result;
    this.advance();
  }

  standings(): Standings {
    return standingsOf(this.state);
  }

  /**
   * Takes edits out of the race for good. `harness` goes with them, since it may have come by one's
   * text through another edit.
   */
  bar(ids: readonly EditId[], harness?: string): void {
    const { state } = this;
    for (const edit of state.edits) {
      edit.barred ||= edit.ids.some(({ round, number }) =>
        ids.some((id) => id.round === round && id.number === number),
      );
    }
    if (harness !== undefined) armOf(state, harness).barred = true;
    if (isBarred(state, armOf(state, state.incumbent))) this.judge();
  }

  /** A round whose evidence has been planned still runs. `episodes` is the new total. */
  setRounds(rounds: number, episodes: number): void {
    this.state.settings = { ...this.state.settings, rounds, episodes };
    this.state.done = false;
    this.advance();
  }

  private isReady(job: Job): boolean {
    if (job.kind !== "proposals") return true;
    return this.state.tickets
      .filter((ticket) => ticket.job.kind === "episode" && ticket.job.evidenceFor === job.round)
      .every(isSettled);
  }

  private advance(): void {
    const { state } = this;
    const isAwaited = ({ readAt }: Ticket): boolean => readAt <= state.step;
    while (
      !state.done &&
      state.tickets.every((ticket) => isSettled(ticket) || !isAwaited(ticket))
    ) {
      const tickets = state.tickets.filter(isAwaited);
      state.tickets = state.tickets.filter((ticket) => !isAwaited(ticket));
      read(state, tickets);
      state.building ??= { forks: possibleForks(state, tickets), wishes: this.judge(), passes: 0 };
      const { wishes, forks } = state.building;
      if (state.building.passes++ < BUILDING_PASSES && this.build(wishes)) continue;
      state.building = null;
      state.step++;
      new Planner(state, wishes, forks, this.random("tasks")).plan();
      state.done = state.tickets.length === 0;
    }
  }

  private judge(): Wishes {
    const { state } = this;
    forgetClosed(state);
    estimateEffects(state);
    const wishes = drawWishes(state, this.random("wishes"));
    state.incumbent = selectIncumbent(state, wishes.selection).harness;
    return wishes;
  }

  /** Asks for the harnesses that would serve the wishes better. Returns whether there are any. */
  private build({ selection, parent, rivals }: Wishes): boolean {
    const { state } = this;
    if (unspent(state) <= 0) return false;
    const racing = unspent(state) >= CONFIRMATION + 2 ? [parent, ...rivals.flat()] : [];
    const recipes = nextRecipes(state, [selection, ...racing]);
    for (const { onto, target } of recipes) {
      const edits = differing(onto.edits, target).map((edit) => at(at(state.edits, edit).ids, 0));
      const job: Job = { kind: "combine", id: state.nextId++, onto: onto.harness, edits };
      state.tickets.push({ job, target, handedOut: false, readAt: state.step });
    }
    return recipes.length > 0;
  }

  private random(use: "wishes" | "tasks"): Random {
    const { settings, step } = this.state;
    return seededRandom(
      (Math.imul(settings.seed, 65_537) + 2 * step + (use === "tasks" ? 1 : 0)) | 0,
    );
  }
}

function isSettled({ result }: Ticket): boolean {
  return result !== undefined;
}
