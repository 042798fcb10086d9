import type { Comparison } from "../../src/domain/comparison.js";
import { decide } from "../../src/search/compare.js";
import type { Simulator } from "./simulator.js";
import type { Harness } from "./world.js";

const REPEATS = 3;

type Verdict = Comparison["verdict"];

export type StoppingRule = (
  leads: { gains: number[] },
  look: number,
  looks: number,
) => { verdict: Verdict; stop: boolean };

export const afterAllRepeats: StoppingRule = ({ gains }, look, looks) => ({
  verdict: decide(gains).verdict,
  stop: look === looks,
});

/**
 * Compares the selected harness with the initial one, repeat by repeat. The next repeat fills the
 * slots while a look waits for its stragglers, so episodes that no look uses are charged too.
 */
export function finalTest(simulator: Simulator, selected: Harness, rule: StoppingRule): Verdict {
  const { clock, world } = simulator;
  if (selected === world.initial) {
    simulator.sweep([selected], Array.from({ length: REPEATS }, () => world.test).flat());
    return "undecided";
  }
  const repeats = Array.from({ length: REPEATS }, () => ({
    unfinished: 2 * world.test.length,
    leads: world.test.map(() => 0),
  }));
  const waiting = repeats.flatMap((repeat) =>
    world.test.flatMap((task, index) => [
      { repeat, task, index, harness: world.initial, sign: -1 },
      { repeat, task, index, harness: selected, sign: 1 },
    ]),
  );
  let gains = world.test.map(() => 0);
  let looked = 0;
  let state: ReturnType<StoppingRule> = { verdict: "undecided", stop: false };

  const lookAtFinishedRepeats = (): void => {
    while (!state.stop && repeats[looked]?.unfinished === 0) {
      gains = gains.map((gain, index) => gain + (repeats[looked]?.leads[index] ?? 0));
      state = rule({ gains }, ++looked, REPEATS);
    }
  };
  const startNext = (): void => {
    const next = state.stop ? undefined : waiting.shift();
    if (!next) return;
    const { repeat, task, index, harness, sign } = next;
    const { outcome, length } = simulator.play(harness, task);
    clock.inSlot(length, () => {
      if (outcome === "pass") repeat.leads[index] = (repeat.leads[index] ?? 0) + sign;
      repeat.unfinished--;
      lookAtFinishedRepeats();
      startNext();
    });
  };
  for (let slot = 0; slot < world.parameters.slots; slot++) startNext();
  clock.run();
  return state.verdict;
}
