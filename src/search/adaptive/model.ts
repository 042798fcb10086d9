/**
 * An episode passes if its task's ease, plus the effects of its harness's edits, plus noise, is above
 * zero. An edit's effect has a part that all tasks share, and a part that belongs to each task.
 */
import { differing, type EditSet, has, members } from "./edit-set.js";
import { type Estimate, Gaussian } from "./gaussian.js";
import { at, best, clamp, range, sum } from "./numbers.js";
import {
  type Arm,
  type Edit,
  firstOpenEdit,
  hasVerdict,
  type Scales,
  type SearchState,
  USUAL_SCALES,
} from "./state.js";

const SCALE_NAMES = ["task", "interaction", "edit"] as const;
const SCALE_STEP = 1.5;
/** The deviation of a scale's logarithm from that of its usual value. */
const SCALE_DOUBT = 0.7;
/** The mean of all edits' effects, as a multiple of their spread. */
const TYPICAL_EDIT = { mean: 0.05, deviation: 0.25 };
/** So wide that whatever an edit does on a task that its author studied is no surprise. */
const OVERFIT: Estimate = { mean: 1, variance: 4 };

/** In probits, and the shares of verified edits between which it grows from nothing to that. */
const DOUBT = { most: 0.4, from: 1 / 6, to: 1 / 3 };

/**
 * A verified fix is no evidence for an edit. But where fixes have been easy to show, the lack of one
 * is evidence against it. The added edits keep one lucky fix from counting as easy.
 */
function doubtOfUnverified(edits: readonly Edit[]): number {
  let verified = 0;
  let highest = 0;
  for (const [index, edit] of edits.entries()) {
    verified += Number(edit.verified);
    highest = Math.max(highest, verified / (Math.max(index + 1, 3) + 3));
  }
  return DOUBT.most * clamp((highest - DOUBT.from) / (DOUBT.to - DOUBT.from), 0, 1);
}

export type Fit = {
  scales: Scales;
  /** The shared effect of each open edit, oldest first. */
  effects: Estimate[];
  /** Each task's probit of passing with the reference harness. */
  tasks: Estimate[];
  /** How well the scales explain the outcomes, as a log. */
  support: number;
};

/** Where an arm's probit lies in the belief, and what it has besides. */
type Design = { terms: number[]; noise: Estimate };
type Row = { design: Design; passed: boolean };

export class Model {
  private readonly first: number;
  private readonly open: Edit[];
  /** The belief holds the mean ease and the shared effects, then the same for the task in hand. */
  private readonly shared: number;
  private readonly rows: Row[][];

  constructor(
    private readonly state: SearchState,
    arms: readonly Arm[],
    private readonly reference: EditSet,
  ) {
    this.first = firstOpenEdit(state);
    this.open = state.edits.slice(this.first);
    this.shared = 1 + this.open.length;
    const { train, validation } = state.settings.sizes;
    this.rows = range(train + validation).map(() => []);
    for (const { edits, passed, failed } of arms.filter(hasVerdict)) {
      const design = this.designOf(edits);
      for (const task of passed) at(this.rows, task).push({ design, passed: true });
      for (const task of failed) at(this.rows, task).push({ design, passed: false });
    }
  }

  /** Also tries one scale a step up and a step down. The scales take turns. */
  fitAndRescale(): Fit {
    const { scales, step } = this.state;
    const name = at(SCALE_NAMES, step % SCALE_NAMES.length);
    const fits = [1, SCALE_STEP, 1 / SCALE_STEP].map((factor) =>
      this.fit({ ...scales, [name]: scales[name] * factor }),
    );
    return best(fits, ({ support }) => support);
  }

  /** One pass over the tasks. Each hands on only what it says about the shared quantities. */
  fit(scales: Scales): Fit {
    const { open, shared } = this;
    const belief = this.prior(scales);
    const asked = this.designOf(this.reference).terms;
    const ease = { mean: 0, variance: scales.task ** 2 };
    const usual = { mean: 0, variance: scales.interaction ** 2 };
    const unstudied = [ease, ...open.map(() => usual)];
    const anyStudied = new Set(open.flatMap(({ studied }) => studied));
    const strain = sum(SCALE_NAMES.map((name) => Math.log(scales[name] / USUAL_SCALES[name]) ** 2));
    let support = -strain / (2 * SCALE_DOUBT ** 2);
    const seen = this.rows.map((rows, task) => {
      if (rows.length === 0) return undefined;
      let priors = unstudied;
      let usable = (terms: number[]): number[] => terms;
      if (anyStudied.has(task)) {
        const studied = open.map((edit) => edit.studied.includes(task));
        priors = [ease, ...studied.map((is) => (is ? OVERFIT : usual))];
        usable = (terms): number[] => terms.filter((term) => !studied[term - 1]);
      }
      belief.renew(shared, priors);
      for (const { design, passed } of rows) {
        support += belief.observe(usable(design.terms), design.noise, passed);
      }
      return belief.estimate(usable(asked));
    });
    belief.renew(shared, unstudied);
    const unseen = belief.estimate(asked);
    return {
      scales,
      effects: open.map((_, edit) => belief.estimate([1 + edit])),
      tasks: seen.map((estimate) => estimate ?? unseen),
      support,
    };
  }

  /** Closed edits count as known, apart from their task-by-task parts, which become noise. */
  private designOf(set: EditSet): Design {
    const { first, shared, state } = this;
    const closed = differing(set.slice(0, first), this.reference.slice(0, first));
    const shifts = closed.map(
      (edit) => (has(set, edit) ? 1 : -1) * at(state.edits, edit).effect.mean,
    );
    const common = [0, ...members(set.slice(first)).map((edit) => 1 + edit)];
    return {
      terms: [...common, ...common.map((term) => shared + term)],
      noise: { mean: sum(shifts), variance: 1 + closed.length * state.scales.interaction ** 2 },
    };
  }

  private prior(scales: Scales): Gaussian {
    const belief = new Gaussian(2 * this.shared);
    const effect = { mean: TYPICAL_EDIT.mean * scales.edit, variance: scales.edit ** 2 };
    const unverified = { ...effect, mean: effect.mean - doubtOfUnverified(this.state.edits) };
    belief.renew(0, [
      { mean: 0, variance: scales.task ** 2 },
      ...this.open.map(({ verified }) => (verified ? effect : unverified)),
    ]);
    // Edits share an unknown mean, so the record of the earlier ones speaks for a new one.
    belief.share(range(this.shared).slice(1), (TYPICAL_EDIT.deviation * scales.edit) ** 2);
    // A fork and its source are one pair, which says something only if the two disagree. All of the
    // effect lies in the episodes in which the edit acts, so there it stands out more from the noise.
    for (const [edit, { forks }] of this.open.entries()) {
      const acting = (forks.acted + 2) / (forks.acted + forks.carried + 2);
      for (const pair of range(forks.won + forks.lost)) {
        belief.observe([1 + edit], { mean: 0, variance: acting ** 2 }, pair < forks.won);
      }
    }
    return belief;
  }
}
