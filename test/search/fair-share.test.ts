import fc from "fast-check";
import { expect, it } from "vitest";
import { shareSlots } from "../../src/search/fair-share.js";

const demand = fc.record({
  run: fc.constantFrom("a", "b", "c"),
  held: fc.nat(5),
  waiting: fc.nat(8),
  since: fc.nat(100),
});
const sum = (values) => values.reduce((total, value) => total + value, 0);

it("fills the free slots and no more, and favours no run over one that still waits", () => {
  fc.assert(
    fc.property(fc.nat(20), fc.array(demand, { maxLength: 6 }), (limit, demands) => {
      const after = shareSlots(limit, demands).map((granted, index) => ({
        ...demands[index],
        granted,
      }));
      const total = (key, run) =>
        sum(after.filter((entry) => !run || entry.run === run).map((entry) => entry[key]));
      expect(total("granted")).toBe(Math.min(total("waiting"), Math.max(0, limit - total("held"))));
      const holds = (run) => total("held", run) + total("granted", run);
      for (const served of after.filter(({ granted }) => granted > 0))
        for (const left of after.filter(({ granted, waiting }) => granted < waiting))
          expect(holds(served.run)).toBeLessThanOrEqual(holds(left.run) + 1);
    }),
    { seed: 1 },
  );
});

it("gives a last slot to the call that has waited longest", () => {
  const waiting = (run, since) => ({ run, held: 0, waiting: 1, since });
  expect(shareSlots(1, [waiting("late", 2), waiting("early", 1)])).toEqual([0, 1]);
});
