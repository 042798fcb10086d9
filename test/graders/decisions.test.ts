import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { describeExpression, expressionSchema, leavesOf } from "../../src/domain/grader.js";
import { graderSettingsSchema } from "../../src/domain/grader-settings.js";
import { mutantsOf } from "../../src/graders/mutants.js";
import { agreementOf, clusteredInterval, findCollapse } from "../../src/search/grader/agreement.js";
import { clusterMistakes, objectionToDetector } from "../../src/search/grader/clusters.js";
import { retire, selectExpression } from "../../src/search/grader/selection.js";
import { answerOf, decide } from "../../src/search/grader/verdict.js";
import { seededRandom } from "../../src/search/random.js";

const SEEDED = { seed: 8, numRuns: 200 };
const ANSWERS = { x: "drawback", ".": "clean", "?": "abstain", "!": "abstain" };

/** One character for each item: `x` is a drawback, `.` clean `?` an abstention and `!` a crash. */
const readingsAt = (columns, index) =>
  Object.fromEntries(
    Object.entries(columns).map(([name, row]) => [
      name,
      { answer: ANSWERS[row[index]], why: "", faulty: row[index] === "!" },
    ]),
  );
const abc = (row) => readingsAt({ a: row[0], b: row[1], c: row[2] }, 0);

describe("expressions", () => {
  it.each([
    [{ any: ["a", "b"] }, ".x.", "drawback"],
    [{ any: ["a", "b"] }, "?..", "clean"],
    [{ any: ["a", "b"] }, "??x", "abstain"],
    [{ all: ["a", "b"] }, "x..", "clean"],
    [{ all: ["a", "b"] }, "x?.", "drawback"],
    [{ not: "a" }, "...", "drawback"],
    [{ not: "a" }, "?..", "abstain"],
    [{ atLeast: 2, of: ["a", "b", "c"] }, "x?x", "drawback"],
    [{ atLeast: 2, of: ["a", "b", "c"] }, "x??", "clean"],
    [{ vote: { a: 3, b: 1, c: 1 } }, "x..", "drawback"],
    [{ vote: { a: 2, b: 1, c: 1 } }, "x..", "clean"],
    [{ vote: { a: 2, b: 1, c: 1 } }, "x.?", "drawback"],
  ])("%j on %s is %s", (expression, row, expected) => {
    expect(answerOf(expression, abc(row))).toBe(expected);
  });

  const { expression } = fc.letrec((tie) => {
    const parts = fc.array(tie("expression"), { minLength: 1, maxLength: 3 });
    return {
      expression: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom("a", "b", "c"),
        fc.record({ any: parts }),
        fc.record({ all: parts }),
        fc.record({ not: tie("expression") }),
        fc.record({ atLeast: fc.constant(1), of: parts }),
      ),
    };
  });
  const rows = fc.array(fc.constantFrom("x", ".", "?"), { minLength: 3, maxLength: 3 });

  it("obey De Morgan's law, and abstain only when every detector that they name does", () => {
    fc.assert(
      fc.property(expression, expression, rows, (p, q, row) => {
        const readings = abc(row);
        expect(answerOf({ not: { any: [p, q] } }, readings)).toBe(
          answerOf({ all: [{ not: p }, { not: q }] }, readings),
        );
        const silent = leavesOf(p).every((name) => readings[name].answer === "abstain");
        expect(answerOf(p, readings) === "abstain").toBe(silent);
        expect(expressionSchema.parse(p)).toEqual(p);
        expect(describeExpression(p).match(/\b[abc]\b/g)).toEqual(leavesOf(p));
      }),
      SEEDED,
    );
  });

  it.each([
    [{ any: ["a", "b"] }, "!..", "abstain"],
    [{ any: ["a", "b"] }, "!x.", "fail"],
    [{ any: ["a", "b"] }, "?..", "pass"],
    [{ all: ["a", "b"] }, "!..", "pass"],
    [{ any: [{ not: "a" }, "b"] }, "!..", "abstain"],
    ["b", "..!", "abstain"],
  ])("pass only whatever a crashed detector would say: %j on %s", (failsWhen, row, expected) => {
    expect(decide({ always: ["c"], failsWhen }, abc(row))).toBe(expected);
  });

  it("let a fixed check fail an output, but not vouch for it", () => {
    const rule = { always: ["a"], failsWhen: "b" };
    expect(["x..", ".x.", "...", ".?."].map((row) => decide(rule, abc(row)))).toEqual([
      "fail",
      "fail",
      "pass",
      "abstain",
    ]);
  });
});

describe("agreement", () => {
  it("is Wilson's interval for independent items, with Student's quantile", () => {
    const items = Array.from({ length: 1000 }, (_, at) => ({ hits: Number(at < 800), size: 1 }));
    const [low, high] = clusteredInterval(items);
    expect(low).toBeCloseTo(0.7741, 3);
    expect(high).toBeCloseTo(0.8236, 3);
  });

  it("holds the share, and gains nothing from copies of each task's item", () => {
    fc.assert(
      fc.property(fc.array(fc.nat(1), { minLength: 2, maxLength: 30 }), (results) => {
        const withCopies = (size) =>
          clusteredInterval(results.map((hit) => ({ hits: hit * size, size })));
        const [low, high] = withCopies(1);
        const ordered = [0, low, results.filter(Boolean).length / results.length, high, 1];
        expect(ordered.toSorted((a, b) => a - b)).toEqual(ordered);
        expect(withCopies(7)).toEqual([expect.closeTo(low, 9), expect.closeTo(high, 9)]);
      }),
      SEEDED,
    );
  });

  it("covers the truth 95% of the time where an interval over items does not", () => {
    const random = seededRandom(3);
    const chance = () => (random.next() >>> 0) / 2 ** 32;
    const covered = { clustered: 0, naive: 0 };
    for (let trial = 0; trial < 1000; trial++) {
      const tasks = Array.from({ length: 20 }, () => {
        const ease = chance() < 0.7 ? 0.95 : 0.15;
        return Array.from({ length: 8 }, () => Number(chance() < ease));
      });
      const holds = ([low, high]) => Number(low <= 0.71 && 0.71 <= high);
      const tallies = tasks.map((hits) => ({ hits: hits.filter(Boolean).length, size: 8 }));
      covered.clustered += holds(clusteredInterval(tallies));
      covered.naive += holds(clusteredInterval(tasks.flat().map((hits) => ({ hits, size: 1 }))));
    }
    expect(covered.clustered).toBeGreaterThan(935);
    expect(covered.naive).toBeLessThan(700);
  });

  it.each([
    ["pass", "pass", "it passes 20 of 20 wrong outputs"],
    ["fail", "fail", "it fails 20 of 20 good outputs"],
    ["abstain", "abstain", "it abstains on 40 of 40 outputs"],
    ["pass", "fail", undefined],
  ])("finds a collapse in %s for good and %s for wrong outputs", (good, wrong, expected) => {
    const items = Array.from({ length: 40 }, (_, at) => ({
      family: `${at}`,
      label: at % 2 ? "pass" : "fail",
      verdict: { decision: at % 2 ? good : wrong },
    }));
    expect(findCollapse(agreementOf(items))).toBe(expected);
  });
});

describe("selection", () => {
  /** Four wrong anchors, four good ones, and then the unlabelled outputs. */
  function select(columns, { failsWhen = undefined, guards = {} } = {}) {
    const all = [...Object.values(columns)[0]].map((_, index) => readingsAt(columns, index));
    const anchors = all
      .slice(0, 8)
      .map((readings, at) => ({ readings, label: at < 4 ? "fail" : "pass" }));
    const settings = graderSettingsSchema.parse({ file: "grader.yaml", guards });
    const evidence = { anchors, unlabelled: all.slice(8) };
    return selectExpression({ always: [], failsWhen }, Object.keys(columns), evidence, settings);
  }

  it("joins detectors that find different failures, and leaves out one that adds nothing", () => {
    const selected = select({ a: "xx......", b: "..xx....", c: "x......." });
    expect(selected).toMatchObject({ failsWhen: { any: ["a", "b"] }, mistakes: 0 });
  });

  it("narrows a detector that fails good outputs", () => {
    expect(select({ a: "xxxxxx..", b: "....xx.." }).failsWhen).toEqual({
      all: ["a", { not: "b" }],
    });
  });

  it("lets the unlabelled outputs decide between detectors that the anchors cannot tell apart", () => {
    const columns = { a: "xxxx........", b: "xxxx....xx..", c: "xxx.....xx.." };
    expect(select(columns).failsWhen).toBe("b");
  });

  it("takes a detector that names a defect over one that abstains on it", () => {
    expect(select({ a: "xx??....", b: "..xx...." }).failsWhen).toEqual({ any: ["a", "b"] });
  });

  it("grows an expression beyond three detectors", () => {
    const columns = { a: "x.......", b: ".x......", c: "..x.....", d: "...x...." };
    const { failsWhen } = select(columns, { failsWhen: { any: ["a", "b", "c"] } });
    expect(failsWhen).toEqual({ any: ["a", "b", "c", "d"] });
  });

  it("refuses a vacuous grader under either guard, and takes it under neither", () => {
    const columns = { real: "xx......x...", mute: "????????????" };
    const under = (anchors, verdicts) =>
      select(columns, { failsWhen: "real", guards: { anchors, verdicts } });
    expect(under(false, false)).toMatchObject({ failsWhen: "mute", refused: undefined });
    expect(under(true, false)).toMatchObject({
      failsWhen: "real",
      refused: { expression: "mute", reason: "it has no usable opinion on the anchors" },
    });
    expect(under(false, true)).toMatchObject({
      failsWhen: "real",
      refused: { expression: "mute", reason: "it always abstains" },
    });
  });

  it.each([
    ["xxxxxxxx", "it always fails"],
    ["........", "it always passes"],
  ])("refuses %s, and keeps what it had", (row, reason) => {
    expect(select({ a: row })).toMatchObject({ failsWhen: undefined, refused: { reason } });
  });

  it("retires a detector in its third idle round", () => {
    const pool = { used: { idle: 2 }, young: { idle: 1 }, old: { idle: 2 } };
    expect(retire(pool, "used")).toEqual({
      retired: ["old"],
      pool: { used: { idle: 0 }, young: { idle: 2 } },
    });
  });
});

describe("mistakes", () => {
  const anchors = [
    ["fail", "no number by the tag"],
    ["fail", "the total is off"],
    ["fail", "no number by a tag"],
    ["fail", "too short"],
    ["pass"],
    ["pass"],
  ].map(([label, reason], at) => ({
    label,
    reason,
    output: "",
    readings: readingsAt({ a: "...xx." }, at),
  }));
  const clusters = clusterMistakes({ always: [], failsWhen: "a" }, anchors, 1);

  it("are clustered by their reasons, and false alarms by the detector at fault", () => {
    expect(clusters).toEqual([
      { targets: [0, 2], spared: [], blamed: [] },
      { targets: [1], spared: [], blamed: [] },
      { targets: [3], spared: [4], blamed: ["a"] },
    ]);
  });

  it.each([
    ["x.....", undefined],
    ["......", "it fires on under half of each cluster of mistakes"],
    ["xxxx.x", "it fails 1 of the 2 good anchors"],
  ])("test a new detector that answers %s", (row, expected) => {
    const answers = [...row].map((mark) => ANSWERS[mark]);
    expect(objectionToDetector(answers, anchors, clusters)).toBe(expected);
  });
});

it("mutates the solution's own code, and no string, comment or given line", () => {
  const given = "LIMIT = 3\n";
  const source = `${given}def f(n):\n    """1 + 1"""\n    return n // 2 < LIMIT  # or 4\n`;
  const lines = [...mutantsOf(source, given, seededRandom(1))].map(
    ({ text }) => text.split("\n")[3],
  );
  expect(lines.sort()).toEqual([
    "    return n % 2 < LIMIT  # or 4",
    "    return n // 2 >= LIMIT  # or 4",
    "    return n // 3 < LIMIT  # or 4",
  ]);
});
