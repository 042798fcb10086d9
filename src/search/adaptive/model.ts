/**
 * An episode passes if its task's ease, plus the effects of its harness's edits, plus noise, is above
 * zero. An edit's effect has a part that all tasks share, and a part that belongs to each task.
 */
import { differing, type EditSet, has, members } from "./edit-set.js";
import { type Estimate, Gaussian } from "./gaussian.js";
import { at, range, sum } from "./numbers.js";
import type { Arm, Edit, Scales, SearchState } from "./state.js";
import { t } from "./tune.js";

/** Older edits stay in or out as they are, which bounds the cost of a fit. */
const OPEN_EDITS = 24;
const SCALE_STEP = 1.4;
const USUAL: Scales = { task: 2.5, edit: 0.25, interaction: 0.25 };

export type Fit = {
  /** Of the open edits, oldest first. */
  effects: Estimate[];
  /** Each task's probit of passing with the reference harness. */
  tasks: Estimate[];
  logChance: number;
};

type Design = { edits: number[]; terms: number[]; noise: Estimate };
type Row = { design: Design; passed: boolean };

export function firstOpenEdit({ edits, settings }: SearchState): number {
  return Math.max(0, edits.length - Math.max(OPEN_EDITS, 2 * settings.candidates));
}

/** Tries one step up and down in each scale, and keeps whatever explains the outcomes better. */
export function learnScales(state: SearchState, arms: readonly Arm[], reference: EditSet): Fit {
  const score = (fit: Fit, scales: Scales): number =>
    fit.logChance -
    sum(NAMES.map((name) => Math.log(scales[name] / USUAL[name]) ** 2)) /
      (2 * t("hyper", 0.6) ** 2);
  let fit = fitModel(state, arms, reference, state.scales);
  for (const name of NAMES) {
    for (const factor of [SCALE_STEP, 1 / SCALE_STEP]) {
      const scales = { ...state.scales, [name]: state.scales[name] * factor };
      const other = fitModel(state, arms, reference, scales);
      if (score(other, scales) <= score(fit, state.scales)) continue;
      [fit, state.scales] = [other, scales];
      break;
    }
  }
  return fit;
}
const NAMES = ["task", "edit", "interaction"] as const;

export function fitModel(
  state: SearchState,
  arms: readonly Arm[],
  reference: EditSet,
  scales: Scales,
): Fit {
  const first = firstOpenEdit(state);
  const open = state.edits.slice(first);
  // The belief holds the mean ease and the shared effects, and then the same for the task in hand.
  const shared = 1 + open.length;
  const belief = prior(open, scales);
  const designOf = (set: EditSet): Design => {
    const edits = members(set.slice(first));
    const closed = differing(set.slice(0, first), reference.slice(0, first));
    const mean = sum(
      closed.map((edit) => (has(set, edit) ? 1 : -1) * at(state.edits, edit).effect.mean),
    );
    return {
      edits,
      terms: [0, shared, ...edits.flatMap((edit) => [1 + edit, shared + 1 + edit])],
      noise: { mean, variance: 1 + closed.length * scales.interaction ** 2 },
    };
  };
  const { train, validation } = state.settings.sizes;
  const rows = range(train + validation).map((): Row[] => []);
  for (const { edits, outcomes } of arms) {
    if (outcomes.length === 0) continue;
    const design = designOf(edits);
    for (const code of outcomes)
      at(rows, code < 0 ? -1 - code : code).push({ design, passed: code >= 0 });
  }
  const asked = designOf(reference);
  const ease = { mean: 0, variance: scales.task ** 2 };
  const usual = { mean: 0, variance: scales.interaction ** 2 };
  const overfit = { mean: t("ofm", 1), variance: t("ofv", 4) };
  let logChance = 0;
  const seen = rows.map((episodes, task) => {
    if (episodes.length === 0) return undefined;
    const studied = open.map((edit) => edit.studied.includes(task));
    belief.renew(shared, [ease, ...studied.map((is) => (is ? overfit : usual))]);
    const counts = (term: number): boolean => term === 0 || term >= shared || !studied[term - 1];
    for (const { design, passed } of episodes) {
      logChance += belief.observe(design.terms.filter(counts), design.noise, passed);
    }
    return belief.estimate(asked.terms.filter(counts));
  });
  belief.renew(shared, [ease, ...open.map(() => usual)]);
  const unseen = belief.estimate(asked.terms);
  return {
    effects: open.map((_, edit) => belief.estimate([1 + edit])),
    tasks: seen.map((estimate) => estimate ?? unseen),
    logChance,
  };
}

function prior(open: readonly Edit[], scales: Scales): Gaussian {
  const belief = new Gaussian(2 * (1 + open.length));
  belief.renew(0, [
    { mean: 0, variance: scales.task ** 2 },
    ...open.map(() => ({ mean: t("m0", 0), variance: scales.edit ** 2 })),
  ]);
  // Edits share an unknown mean, so that the record of the earlier ones speaks for a new one.
  for (let row = 1; row <= open.length; row++) {
    for (let column = 1; column <= open.length; column++) {
      const cell = row * belief.size + column;
      belief.covariance[cell] = at(belief.covariance, cell) + (t("ms", 0.5) * scales.edit) ** 2;
    }
  }
  // A fork and its source say something only when they disagree: which of the two is better.
  for (const [edit, { forks }] of open.entries()) {
    for (const pair of range(forks.won + forks.lost)) {
      belief.observe([1 + edit], { mean: 0, variance: 1 }, pair < forks.won);
    }
  }
  return belief;
}
