import fc from "fast-check";
import { expect, it } from "vitest";
import { loadConfig } from "../../src/client/config.js";
import { splitSettingsSchema } from "../../src/domain/split-settings.js";
import { packagePath } from "../../src/system/paths.js";
import { splitByDate } from "../../src/tasks/split-by-date.js";

const dated = (families) =>
  [...families].map((family, day) => ({
    id: `${family}${day}`,
    family: String(family),
    createdAt: new Date(Date.UTC(2026, 0, day + 1)).toISOString(),
  }));
const idsOf = (parts) => Object.values(parts).map((tasks) => tasks.map(({ id }) => id).join(" "));
const ONE_EACH = { by: "date", unit: "tasks", train: 1, validation: 1, test: 1 };

it("leaves out older tasks of a later split's family, unless families may mix", () => {
  expect(idsOf(splitByDate(dated("dabcc"), ONE_EACH))).toEqual(["a1", "b2", "c4"]);
  const mixed = { ...ONE_EACH, families: "mixed" };
  expect(idsOf(splitByDate(dated("dabcc"), mixed))).toEqual(["b2", "c3", "c4"]);
});

it("names a missing date, a shortfall, and settings that need `by: date`", () => {
  expect(() => splitByDate([{ id: "x", family: "x" }], ONE_EACH)).toThrow('"x" has none');
  expect(() => splitByDate(dated("aab"), ONE_EACH)).toThrow(/train needs 1 .* `families: mixed`/);
  expect(() => splitSettingsSchema.parse({ ...ONE_EACH, by: "seed" })).toThrow("needs `by: date`");
  expect(() => splitSettingsSchema.parse({ ...ONE_EACH, test: 0.4 })).toThrow("whole number");
});

it("keeps splits in order of time and families apart, whatever the order of the tasks", () => {
  const families = fc.array(fc.nat(60), { minLength: 30, maxLength: 60 });
  const shares = { by: "date", train: 2, validation: 1, test: 1 };
  fc.assert(
    fc.property(families, (numbers) => {
      const tasks = dated(["oldest", "older", ...numbers.map((number) => `${number}-`)]);
      const parts = splitByDate(tasks, shares);
      expect(splitByDate(tasks.toReversed(), shares)).toEqual(parts);
      const dates = [...parts.test, ...parts.validation, ...parts.train].map(
        (task) => task.createdAt,
      );
      expect(dates).toEqual(dates.toSorted().reverse());
      const inParts = Object.values(parts).flatMap((part) => [
        ...new Set(part.map((task) => task.family)),
      ]);
      expect(new Set(inParts).size).toBe(inParts.length);
    }),
    { seed: 6, numRuns: 50 },
  );
});

it("the example takes the paper's numbers of tasks", async () => {
  const { split } = await loadConfig(packagePath("examples/swe-rebench/pawl.yaml"));
  const parts = splitByDate(dated(Array(400).keys()), split);
  expect(Object.values(parts).map(({ length }) => length)).toEqual([110, 50, 110]);
});
