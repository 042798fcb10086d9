import { expect, test } from "vitest";
import { RELEASED, STOPPING_EARLY, simulate } from "../../bench/search/trials.js";
import { detectableEffect } from "../../src/search/power.js";

test("fewer than six families detect nothing, however many tasks they hold", () => {
  expect(detectableEffect({ tasks: 500, families: 5, repeats: 100 })).toBeUndefined();
  expect(detectableEffect({ tasks: 0, families: 0, repeats: 3 })).toBeUndefined();
  expect(detectableEffect({ tasks: 6, families: 6, repeats: 1 })).toBeLessThan(1);
});

test.each([{ tasks: 200 }, { families: 100 }, { repeats: 4 }])(
  "%j finds a smaller effect",
  (more) => {
    const size = { tasks: 100, families: 50, repeats: 3 };
    expect(detectableEffect({ ...size, ...more })).toBeLessThan(detectableEffect(size) as number);
  },
);

test.each([
  { tasks: 20, familySize: 1, repeats: 3 },
  { tasks: 108, familySize: 1, repeats: 3 },
  { tasks: 108, familySize: 1, repeats: 1 },
  { tasks: 50, familySize: 1, repeats: 10 },
  { tasks: 150, familySize: 5, repeats: 3 },
])("in simulation, 80%% power is reached within a fifth of the effect: %j", (size) => {
  const { tasks, familySize, repeats } = size;
  const effect = detectableEffect({ tasks, families: tasks / familySize, repeats }) as number;
  const suite = { ...RELEASED, familySize, repeats };
  const powerAt = (gain: number): number =>
    simulate({ rule: STOPPING_EARLY, suite, tasks, gain, trials: 600, intervals: 1 }).better;
  expect(powerAt(0.8 * effect)).toBeLessThan(0.8);
  expect(powerAt(1.1 * effect)).toBeGreaterThan(0.8);
});
