import { expect, it } from "vitest";
import { ungraded } from "../../src/domain/episode.js";
import { settle } from "../../src/grading/grade.js";
import { admitted, CALC, FIX, UNITTEST } from "./honest-work.js";

it("finds every test, whatever the solution prints", async () => {
  const { rubric, attempt } = await admitted(CALC, UNITTEST, FIX);
  expect(rubric.expectedTests).toHaveLength(3);
  const noisy = `print("loading", end="", flush=True)
def double(n):
    print("\\n" + "=" * 70 + "\\n" + "debug\\n" * 200000 + "x" * 2000000, end="", flush=True)
    return 2 * n`;
  expect(await attempt(`echo '${noisy}' > calc.py`)).toMatchObject({ outcome: "pass" });
});

it("tries tests that stall once more, and no more", async () => {
  const { bench, rubric } = await admitted(CALC, UNITTEST, FIX);
  const stall = { ...ungraded("error", "the tests timed out"), halted: "timeout" };
  const pass = { outcome: "pass" };
  const outcomeOf = async (verdicts) =>
    (await settle(bench, rubric, async () => verdicts.shift())).outcome;
  expect(await outcomeOf([stall, pass])).toBe("pass");
  expect(await outcomeOf([stall, stall, pass])).toBe("fail");
});
