import type { Contender } from "./measure.js";
import { adaptivePolicy } from "./policies/adaptive.js";
import { startAx } from "./policies/ax.js";
import { startGepa } from "./policies/gepa.js";
import { paperPolicy } from "./policies/paper.js";

/** About a third, a half and all of what `paper` spends in the calibrated world. */
export const BUDGETS = { third: 470, half: 720, whole: 1440 };
const { third, half, whole } = BUDGETS;

export type Entry = {
  start(): Contender | Promise<Contender>;
  /** For the calibrated world. Elsewhere a policy gets half of what `paper` spends. */
  budgets: number[];
  /** Unless it is asked for by name, it runs only in this world. */
  onlyIn?: string;
};

/**
 * `gepa` and `ax` have the settings that did best on other seeds of the calibrated world, among
 * those that use the same splits as Pawl. No peer is charged for probes, or limited in proposals.
 */
export const CONTENDERS = {
  paper: { start: () => ({ policy: paperPolicy }), budgets: [] },
  adaptive: {
    start: () => ({ policy: adaptivePolicy, stopsEarly: true }),
    budgets: [third, half],
  },
  // A search that keeps the initial harness never tests anything, and so can never be wrong.
  "first-edit": {
    start: () => ({
      policy: ({ world }) => world.propose(world.initial).harness,
      stopsEarly: true,
    }),
    budgets: [0],
    onlyIn: "inert",
  },
  gepa: {
    start: () =>
      startGepa({ candidate_selection_strategy: "current_best", reflection_minibatch_size: 1 }),
    budgets: [third, half, whole],
    onlyIn: "calibrated",
  },
  "gepa-default": { start: () => startGepa({}), budgets: [third, whole], onlyIn: "calibrated" },
  ax: {
    start: () => startAx({ minibatchSize: 1 }),
    budgets: [third, half, whole],
    onlyIn: "calibrated",
  },
  // It validates on only 12 tasks, which leaves episodes for many more proposals.
  "ax-lean": {
    start: () => startAx({ minibatchSize: 3, paretoSetSize: 12 }),
    budgets: [third, whole],
    onlyIn: "calibrated",
  },
} satisfies Record<string, Entry>;

export type PolicyName = keyof typeof CONTENDERS;
