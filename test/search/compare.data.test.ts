import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Comparison, Outcome } from "../../src/domain/comparison.js";
import { compareOutcomes } from "../../src/search/compare.js";
import { dataPath } from "../support/data.js";

function released(harness: string): Map<string, Outcome[]> {
  const lines = readFileSync(dataPath(`verse-outcomes/${harness}.txt`), "utf8")
    .trim()
    .split("\n");
  return new Map(
    lines.map((line) => {
      const [task = "", digits = ""] = line.split(" ");
      return [task, [...digits].map((digit) => (digit === "1" ? "pass" : "fail"))];
    }),
  );
}

describe.each([
  { clusters: "task", families: 108, familyOf: (task: string) => task },
  {
    clusters: "repository",
    families: 78,
    familyOf: (task: string) => task.replace(/-\d+(_\w+)?$/, ""),
  },
])("the released VERSE outcomes, clustered by $clusters", ({ families, familyOf }) => {
  function verseAgainst(harness: string): Comparison {
    const verse = released("verse_mh");
    return compareOutcomes(
      [...released(harness)].map(([task, baseline]) => ({
        task,
        family: familyOf(task),
        baseline,
        candidate: verse.get(task) ?? [],
      })),
    );
  }

  test("verse_mh beats the blank harness by 8.3 points", () => {
    const comparison = verseAgainst("blank");
    expect(comparison).toMatchObject({ verdict: "better", tasks: 108, families, errors: 0 });
    expect(comparison.baseline).toBeCloseTo(0.3395, 4);
    expect(comparison.candidate).toBeCloseTo(0.4228, 4);
    expect(comparison.difference).toBeCloseTo(0.083, 3);
    expect(comparison.interval[0]).toBeCloseTo(0.025, 2);
    expect(comparison.interval[1]).toBeCloseTo(0.14, 2);
  });

  test("its lead of 3.1 points over meta_harness is undecided", () => {
    const comparison = verseAgainst("meta_harness");
    expect(comparison.verdict).toBe("undecided");
    expect(comparison.caveat).toBeUndefined();
    expect(comparison.difference).toBeCloseTo(0.031, 3);
    expect(comparison.interval[0]).toBeLessThan(0);
  });
});
