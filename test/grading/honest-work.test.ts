import { expect, it } from "vitest";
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
