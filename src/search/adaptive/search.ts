import { type Random, seededRandom } from "../random.js";
import { differing, has, members, toggled } from "./edit-set.js";
import type {
  CombineResult,
  EpisodeJob,
  EpisodeResult,
  Job,
  ProposalJob,
  ProposalResult,
  Result,
  Settings,
  Standings,
} from "./jobs.js";
import { bestArm, cleanShare, nextRecipes, recordMerge, worthOf } from "./merging.js";
import { firstOpenEdit, fitModel, learnScales } from "./model.js";
import { at, normalDraw, range, sum, best } from "./numbers.js";
import {
  type Arm,
  initialState,
  newArm,
  type SearchState,
  type Ticket,
  type Wish,
} from "./state.js";
import { TaskPicker } from "./tasks.js";
import { t } from "./tune.js";

export { minimumEpisodes } from "./budget.js";
export type { SearchState } from "./state.js";

export class AdaptiveSearch {
  static start(settings: Settings): AdaptiveSearch {
    return new AdaptiveSearch(initialState(settings));
  }

  constructor(readonly state: SearchState) {}

  get done(): boolean {
    this.advance();
    return this.state.phase === "done";
  }

  due(): Job[] {
    this.advance();
    const { tickets } = this.state;
    const ready = tickets.filter(
      ({ job, handedOut }) =>
        !handedOut &&
        (job.kind !== "proposals" ||
          tickets.every(
            (x) =>
              x.job.kind !== "episode" || x.job.evidenceFor !== job.round || x.result !== undefined,
          )),
    );
    for (const ticket of ready) ticket.handedOut = true;
    return ready.map(({ job }) => job);
  }

  settle(id: number, result: Result): void {
    const ticket = this.state.tickets.find(({ job }) => job.id === id);
    if (ticket) ticket.result = result;
  }

  standings(): Standings {
    this.advance();
    return this.state.standings;
  }

  setRounds(rounds: number, episodes: number): void {
    this.state.settings = { ...this.state.settings, rounds, episodes };
    if (this.state.phase === "done") this.state.phase = "reading";
  }

  private advance(): void {
    const { state } = this;
    while (state.phase !== "done") {
      const awaited = state.tickets.filter(({ readAt }) => readAt <= state.step);
      if (awaited.some(({ result }) => result === undefined)) return;
      state.tickets = state.tickets.filter(({ readAt }) => readAt > state.step);
      for (const ticket of awaited) this.read(ticket);
      if (state.phase === "reading") this.wish();
      const recipes = state.passes++ < t("passes", 6) ? nextRecipes(state) : [];
      for (const { target, onto, edits } of recipes) {
        state.tickets.push({
          job: {
            kind: "combine",
            id: state.nextId++,
            onto: onto.harness,
            edits: edits.map((e) => at(at(state.edits, e).ids, 0)),
          },
          target,
          handedOut: false,
          readAt: state.step,
        });
      }
      if (recipes.length === 0) this.plan();
    }
  }

  private arm(harness: string): Arm {
    return this.state.arms.find((arm) => arm.harness === harness) as Arm;
  }

  private read({ job, result, target }: Ticket): void {
    const { state } = this;
    if (job.kind === "combine") {
      const onto = this.arm(job.onto);
      recordMerge(
        state,
        { target: target!, onto, edits: differing(onto.edits, target!) },
        result as CombineResult,
      );
    } else if (job.kind === "episode") {
      const { outcome } = result as EpisodeResult;
      state.spent++;
      if (outcome === "error") return;
      const arm = this.arm(job.harness);
      arm.episodes++;
      arm.outcomes.push(outcome === "pass" ? job.task : -1 - job.task);
    } else {
      const { proposals, episodes } = result as ProposalResult;
      state.spent += episodes;
      state.spentOnProbes += episodes;
      const parent = this.arm(job.parent);
      for (const { number, harness, characters, studied } of proposals) {
        if (this.arm(harness)) continue;
        state.arms.push(newArm(harness, characters, toggled(parent.edits, state.edits.length)));
        state.edits.push({
          ids: [{ round: job.round, number }],
          parent: parent.edits,
          studied,
          growth: characters - parent.characters,
          forks: { carried: 0, acted: 0, won: 0, lost: 0 },
          cost: { pairs: 0, total: 0 },
          effect: { mean: 0, deviation: 1 },
        });
      }
    }
  }

  private random(use: number): Random {
    return seededRandom((this.state.settings.seed * 7919 + this.state.step * 2 + use) | 0);
  }

  private wish(): void {
    const { state } = this;
    const incumbent = this.arm(state.standings.incumbent);
    const fit = learnScales(state, state.arms, incumbent.edits);
    const first = firstOpenEdit(state);
    for (const [i, { mean, variance }] of fit.effects.entries())
      at(state.edits, first + i).effect = { mean, deviation: Math.sqrt(variance) };
    const random = this.random(0);
    const wish = (shift: (edit: number) => number): Wish =>
      state.edits.map(({ effect }, e) =>
        e < first
          ? has(incumbent.edits, e)
            ? 100
            : -100
          : effect.mean + effect.deviation * shift(e),
      );
    const last = state.roundsOpened >= state.settings.rounds;
    state.wishes = [
      wish(() => -t("caution", 0.1)),
      wish(() => (last ? -t("caution", 0.1) : t("hope", 0.2))),
      ...range(t("pairs", 8)).flatMap(() => {
        const z = state.edits.map(() => t("wide", 1.5) * normalDraw(random));
        return [wish((e) => at(z, e)), wish((e) => -at(z, e))];
      }),
    ];
    state.passes = 0;
    state.phase = "building";
  }

  private plan(): void {
    const { state } = this;
    const { settings } = state;
    const choice = at(state.wishes, 0);
    const incumbent = bestArm(
      state.arms.filter((arm, i) => i === 0 || arm.episodes > 0),
      choice,
    );
    state.standings = { incumbent: incumbent.harness, edits: [] };
    const arms = state.wishes.map((wish) => bestArm(state.arms, wish));
    const parent = at(arms, 1);
    const picker = new TaskPicker(
      state,
      fitModel(state, state.arms, parent.edits, state.scales).tasks,
      this.random(1),
    );
    state.step++;
    state.phase = "reading";
    const add = (job: Job, lag = 0): void => {
      state.tickets.push({ job, handedOut: false, readAt: state.step + lag });
    };
    const run = (arm: Arm, task: number, more: Partial<EpisodeJob> = {}, lag = 0): void =>
      add({ kind: "episode", id: state.nextId++, harness: arm.harness, task, ...more }, lag);
    let left = settings.episodes - state.spent - state.tickets.length;
    const toOpen = settings.rounds - state.roundsOpened;
    const worst = settings.candidates * settings.probeEpisodes;
    const ev = 8;
    let race: number;
    const untested =
      state.edits.some((e) => e.ids[0]!.round === state.roundsOpened) &&
      !state.arms.some(
        (a) =>
          a.episodes > 0 &&
          members(a.edits).some((e) => state.edits[e]!.ids[0]!.round === state.roundsOpened),
      );
    if (toOpen > 0) {
      const spare = left - toOpen * (worst + ev) - 2;
      const serial = t("serial", 0);
      race =
        (spare / (toOpen - 1 + t("final", 2) + (state.roundsOpened === 0 ? 0 : 1))) *
        (state.roundsOpened === 0 ? t("w0", 0.3) : 1);
      if (serial && untested) race *= serial;
      else {
        if (serial && state.roundsOpened > 0) race *= 1 - serial;
        const round = ++state.roundsOpened;
        for (const task of picker.evidence(ev)) run(parent, task, { evidenceFor: round });
        add({
          kind: "proposals",
          id: state.nextId++,
          round,
          parent: parent.harness,
          standings: state.standings,
        });
      }
    } else if (left > 3 && state.edits.length > 0) {
      race = untested ? (left - 2) * t("f1", 1) : left - 2;
    } else {
      race = 0;
      if (at(arms, 0).episodes === 0 && left > 0)
        for (const _ of range(left)) run(at(arms, 0), picker.race(new Set()));
      if (state.tickets.length === 0) state.phase = "done";
    }
    for (const pair of range(Math.floor(race / 2))) {
      const k = 2 + 2 * (pair % t("pairs", 8));
      const two = arms.slice(k, k + 2);
      const studied = new Set(
        differing(two[0]!.edits, two[1]!.edits).flatMap((e) => at(state.edits, e).studied),
      );
      const task = picker.race(studied);
      for (const arm of two) run(arm, task, {}, toOpen > 0 && pair >= t("front", 1000) ? 1 : 0);
    }
  }
}
