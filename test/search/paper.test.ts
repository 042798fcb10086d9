import { expect, it } from "vitest";
import * as paper from "../../src/search/paper.js";
import { findingOf, needsSecondRun } from "../../src/search/verify.js";

const outcomes = (letters) =>
  [...letters].map((letter) => ({ p: "pass", f: "fail", e: "error" })[letter]);
const sweep = (letters) => ({
  tasks: [...letters].map((_, task) => task),
  outcomes: outcomes(letters),
});

it("screens on every candidate's predictions, padded with failing tasks, and two passing ones", () => {
  const training = sweep(`ppe${"f".repeat(20)}p`);
  expect(paper.screeningTasks(training, [[20], [0, 2, 21]])).toEqual([
    0, 1, 3, 4, 5, 6, 7, 8, 9, 10, 20, 21,
  ]);
  const greedy = Array.from({ length: 15 }, (_, index) => 3 + index);
  expect(paper.screeningTasks(training, [greedy, [22]])).toContain(22);
});

it("scores screening as fixed minus broken, with an error as neither", () => {
  expect(paper.scoreScreening(sweep("ppfff"), sweep("fepfe"))).toEqual({
    fixed: 1,
    broken: 1,
    errors: 2,
  });
});

it("breaks ties by verified fixes and then by order, and advances even a loss", () => {
  const entrant = (number, fixed, broken, verified, errors = 0) => ({
    number,
    proposal: { verifiedFixes: Array(verified).fill(0) },
    screening: { fixed, broken, errors },
  });
  const winner = (...entrants) => paper.pickWinner(entrants, 12)?.number;
  expect(winner(entrant(1, 3, 2, 3), entrant(2, 2, 0, 0))).toBe(2);
  expect(winner(entrant(1, 1, 0, 0), entrant(2, 1, 0, 1), entrant(3, 1, 0, 1))).toBe(2);
  expect(winner({ number: 1 }, entrant(2, 0, 2, 0), entrant(3, 0, 0, 0, 12))).toBe(2);
  expect(winner({ number: 1 })).toBeUndefined();
});

it("keeps a flip only when its rerun agrees", () => {
  const [before, after] = [outcomes("ffppfe"), outcomes("ppffep")];
  expect(paper.findFlips(before, after)).toEqual([0, 1, 2, 3]);
  const settled = paper.confirmFlips(before, after, outcomes("pffe"));
  expect(settled).toEqual(outcomes("pffpep"));
  expect(paper.summarizeValidation(before, settled, { flips: 4, harnessErrors: 0 })).toMatchObject({
    passed: 3,
    errors: 1,
    fixed: [0],
    broken: [2],
    unconfirmed: 2,
    label: "mixed",
  });
});

it("needs verdicts on four fifths of the validation tasks", () => {
  expect(paper.hasEnoughVerdicts(outcomes("fffff"), outcomes("ppppe"))).toBe(true);
  expect(paper.hasEnoughVerdicts(outcomes("fffff"), outcomes("pppee"))).toBe(false);
});

it("selects by the mean of the old and the fresh score, and favours the later round", () => {
  const standing = (round, passed, harness = `h${round}`) => ({ round, passed, harness });
  const best = paper.finalists([
    standing(0, 2),
    standing(1, 3),
    standing(2, 2),
    standing(3, 3, "h1"),
  ]);
  expect(best.map(({ round }) => round)).toEqual([3, 2]);
  expect(paper.selectFinalist(best, [outcomes("pfff"), outcomes("ppee")]).round).toBe(2);
  expect(paper.selectFinalist(best, [outcomes("pfff"), outcomes("ppff")]).round).toBe(3);
});

it("estimates the paper's own run at about its 1,410 to 1,480 episodes", () => {
  const sizes = { train: 110, validation: 50, test: 0, ood: 0 };
  const episodes = paper.estimateEpisodes({
    sizes,
    rounds: 6,
    candidates: 3,
    probeBudget: 8,
    testRepeats: 3,
  });
  expect(episodes).toBeGreaterThan(1410);
  expect(episodes).toBeLessThan(1480);
});

it.each([
  [false, "pp", "fixed"],
  [false, "pf", "passed once, then failed"],
  [false, "f", "still fails"],
  [true, "p", "still passes"],
  [true, "fp", "still passes"],
  [true, "ff", "broken"],
  [false, "pe", "no verdict"],
])("verify: passed before %s, then %s, is %s", (passedBefore, letters, finding) => {
  expect(needsSecondRun(passedBefore, outcomes(letters)[0])).toBe(letters.length === 2);
  expect(findingOf(passedBefore, outcomes(letters))).toBe(finding);
});
