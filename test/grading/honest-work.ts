import { expect } from "vitest";
import { admitTask, harborTask } from "../support/grading.js";

/** Admits a task whose reward is the status of `check`. */
export async function admitted(environment, check, solve) {
  const admission = await admitTask(harborTask({ environment, check, solve }));
  expect(admission.rubric.mode).toBe("fresh");
  return admission;
}

export const FIX = "sed -i 's/return n/return 2 * n/' calc.py";
export const UNITTEST = "python3 -m unittest discover -v";
export const CALC = {
  "calc.py": "def double(n):\n    return n\n",
  "test_calc.py": `import unittest
from calc import double
class Doubling(unittest.TestCase):
    def test_one(self): self.assertEqual(double(1), 2)
    def test_two(self):
        "Two becomes four"
        self.assertEqual(double(2), 4)
    def test_zero(self): self.assertEqual(double(0), 0)
`,
};
