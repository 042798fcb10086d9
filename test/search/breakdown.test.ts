import { expect, it } from "vitest";
import { breakDown } from "../../src/search/breakdown.js";
import { compareOutcomes } from "../../src/search/compare.js";

const pairs = (label, count, candidate) =>
  Array.from({ length: count }, (_, index) => ({
    task: `${label}/${index}`,
    family: `${label}/${index}`,
    baseline: ["fail"],
    candidate: [candidate],
  }));
const labelOf = (task) => task.split("/")[0] || undefined;

it("compares within each label, largest first and the unlabelled last", () => {
  const all = [...pairs("", 20, "fail"), ...pairs("rust", 2, "error"), ...pairs("go", 12, "pass")];
  expect(breakDown(all, labelOf)).toMatchObject([
    { label: "go", comparison: { tasks: 12, difference: 1, verdict: "better" } },
    { label: "rust", comparison: { errors: 2, verdict: "undecided" } },
    { label: null, comparison: { tasks: 20, difference: 0 } },
  ]);
  expect(breakDown([], labelOf)).toEqual([]);
});

it("asks more of a group the more groups there are", () => {
  const go = pairs("go", 6, "pass");
  expect(breakDown(go, labelOf)).toEqual([{ label: "go", comparison: compareOutcomes(go) }]);
  expect(compareOutcomes(go).verdict).toBe("better");
  const [among] = breakDown([...go, ...pairs("java", 6, "fail")], labelOf);
  expect(among.comparison.verdict).toBe("undecided");
});
