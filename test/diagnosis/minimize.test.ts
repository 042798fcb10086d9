import fc from "fast-check";
import { expect, it } from "vitest";
import { reduce } from "../../src/diagnosis/minimize.js";
import { Oracle } from "../../src/diagnosis/oracle.js";
import { seedFrom } from "../../src/domain/hash.js";

const failure = (...errors) => ({ outcome: "fail", failedTests: ["test"], errors });
const TARGET = failure("AssertionError: 1 != 2");
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

async function minimize(
  size,
  result,
  { effective = upTo(size), recorded = TARGET, maxReplays } = {},
) {
  const oracle = new Oracle(recorded, async (steps) => result(steps), maxReplays);
  return { ...(await reduce(oracle, upTo(size), effective)), oracle };
}

/** Fails as recorded only with all of `needed`, and otherwise with the same class of error. */
const needing = (needed) => (steps) => {
  const missing = needed.filter((step) => !steps.includes(step));
  return missing.length === 0 ? TARGET : failure(`AssertionError: lacks ${missing}`);
};

const neededAmong = (size, count) =>
  fc
    .uniqueArray(fc.integer({ min: 1, max: size }), count)
    .map((steps) => steps.sort((a, b) => a - b));

it("finds exactly 8 needed steps among 20 in at most 35 replays, in any order", async () => {
  await fc.assert(
    fc.asyncProperty(neededAmong(20, { minLength: 8, maxLength: 8 }), async (needed) => {
      const { steps, oracle } = await minimize(129, needing(needed), { effective: upTo(20) });
      expect(steps).toEqual(needed);
      expect(oracle.replays).toBeLessThanOrEqual(35);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("needs few replays when few of a thousand steps matter", async () => {
  await fc.assert(
    fc.asyncProperty(neededAmong(1000, { maxLength: 5 }), async (needed) => {
      const { steps, oracle } = await minimize(1000, needing(needed));
      expect(steps).toEqual(needed);
      expect(oracle.replays).toBeLessThanOrEqual(16 + 14 * needed.length);
    }),
    { seed: 2, numRuns: 50 },
  );
});

it("leaves no step that can be dropped, however the steps interact", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 1, max: 14 }),
      fc.nat(),
      fc.integer({ min: 2, max: 8 }),
      async (size, seed, odds) => {
        const reproduces = (steps) =>
          steps.length === size || seedFrom(seed, ...steps) % odds === 0;
        const { steps, minimal } = await minimize(size, (some) =>
          reproduces(some) ? TARGET : failure("Other"),
        );
        expect(minimal && reproduces(steps)).toBe(true);
        expect(steps.filter((_, index) => reproduces(steps.toSpliced(index, 1)))).toEqual([]);
      },
    ),
    { seed: 3, numRuns: 300 },
  );
});

it("falls back on all the steps when one had an effect that was not seen", async () => {
  expect((await minimize(10, needing([2, 7]), { effective: [2, 3] })).steps).toEqual([2, 7]);
});

it("sees past a flaky test in nearly every episode, and says so", async () => {
  const needed = [3, 4, 9, 15];
  let exact = 0;
  for (let seed = 0; seed < 300; seed++) {
    let draws = 0;
    const flaking = (result) =>
      seedFrom(seed, draws++) % 3 === 0 ? { ...result, failedTests: ["flaky", "test"] } : result;
    const { steps, oracle } = await minimize(20, (some) => flaking(needing(needed)(some)), {
      recorded: flaking(TARGET),
    });
    exact += Number(String(steps) === String(needed) && oracle.flakyFacts > 0);
  }
  expect(exact).toBeGreaterThanOrEqual(294);
});

it("sees past a random value in an error", async () => {
  let draws = 0;
  const noisy = (result) => ({
    ...result,
    errors: [...result.errors, `TimeoutError: request ${seedFrom(draws++)}`],
  });
  const { steps } = await minimize(8, (some) => noisy(needing([5])(some)), {
    recorded: noisy(TARGET),
  });
  expect(steps).toEqual([5]);
});

it("gives up on a failure that never comes back, or comes and goes", async () => {
  expect((await minimize(5, () => failure("Other"))).steps).toBeUndefined();
  let draws = 0;
  const { steps, oracle } = await minimize(5, () =>
    draws++ % 2 ? TARGET : { outcome: "pass", failedTests: [], errors: [] },
  );
  expect([steps, oracle.outcomeIsFlaky]).toEqual([undefined, true]);
});

it("stops at a limit on replays with steps that still reproduce", async () => {
  const { steps, minimal, oracle } = await minimize(60, needing([1, 30, 59]), { maxReplays: 8 });
  expect([minimal, oracle.replays]).toEqual([false, 8]);
  expect(steps).toEqual(expect.arrayContaining([1, 30, 59]));
});
