import fc from "fast-check";
import { expect, it } from "vitest";
import { compareOutcomes } from "../../src/search/compare.js";
import { effectOf, gateFailure, unlessCollapsed } from "../../src/search/verdicts.js";

const alike = (count, baseline, candidate) => Array(count).fill([[baseline], [candidate]]);
const compare = (tasks, familyOf = (index) => `f${index}`) =>
  compareOutcomes(
    tasks.map(([baseline, candidate], index) => ({
      task: `t${index}`,
      family: familyOf(index),
      baseline,
      candidate,
    })),
  );

it("counts errors by side, and fails a gate that they could have tipped", () => {
  const comparison = compare([...alike(12, "pass", "error"), ...alike(8, "pass", "pass")]);
  expect(comparison).toMatchObject({
    verdict: "undecided",
    errorsBySide: { baseline: 0, candidate: 12 },
    errorsMayHideHarm: true,
  });
  expect(gateFailure("worse", comparison)).toContain("errors scored against the candidate");
});

it("passes a gate whose few errors could change nothing", () => {
  const comparison = compare([...alike(1, "pass", "error"), ...alike(15, "pass", "pass")]);
  expect(gateFailure("worse", comparison)).toBeUndefined();
});

it("fails a gate that has no result, too few families or a collapsed grader", () => {
  const oneFamily = compare(alike(6, "pass", "fail"), () => "one");
  expect(gateFailure("worse", undefined)).toBeDefined();
  expect(gateFailure("worse", oneFamily)).toContain("too few tasks");
  expect(gateFailure("worse", compare(alike(9, "pass", "pass")), "passes all")).toBeDefined();
});

it("never passes a gate that it would fail had the errors been verdicts", () => {
  const episode = (usual) =>
    fc.record({
      outcome: fc.constantFrom(usual, usual, usual, "pass", "fail"),
      isLost: fc.constantFrom(true, false, false),
    });
  const suite = (before, after) =>
    fc.array(
      fc.tuple(
        ...[before, after].map((usual) => fc.array(episode(usual), { minLength: 1, maxLength: 2 })),
      ),
      { minLength: 6, maxLength: 11 },
    );
  const suites = fc.oneof(suite("pass", "fail"), suite("pass", "pass"), suite("fail", "pass"));
  const holds = (tasks, failIf) => {
    const seenAs = (read) => compare(tasks.map((sides) => sides.map((side) => side.map(read))));
    const whole = seenAs(({ outcome }) => outcome);
    const broken = seenAs(({ outcome, isLost }) => (isLost ? "error" : outcome));
    if (gateFailure(failIf, whole)) expect(gateFailure(failIf, broken)).toBeDefined();
    if (broken.verdict !== "undecided") expect(broken.verdict).toBe(whole.verdict);
  };
  fc.assert(fc.property(suites, fc.constantFrom("worse", "not-better"), holds), {
    seed: 1,
    numRuns: 400,
  });
});

it.each([
  ["helps", alike(10, "fail", "pass")],
  ["does nothing", alike(100, "pass", "pass")],
])("does not say that a part %s by the word of a collapsed grader", (effect, tasks) => {
  const comparison = compare(tasks);
  expect(effectOf(unlessCollapsed(comparison, undefined), false)).toBe(effect);
  expect(effectOf(unlessCollapsed(comparison, "it passes everything"), false)).toBe("undecided");
});
