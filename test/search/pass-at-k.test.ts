import { expect, test } from "vitest";
import type { Outcome } from "../../src/domain/comparison.js";
import { passAtK } from "../../src/search/pass-at-k.js";

const OUTCOMES: Record<string, Outcome> = { 1: "pass", 0: "fail", E: "error" };

test.each([
  ["any pass solves a task", ["000", "010", "111", "000"], { k: 3, score: 0.5 }],
  ["an error is not a fail", ["001", "000", "00E", "EEE"], { k: 3, score: 0.5 }],
  ["extra repeats give no advantage", ["00", "00", "1000"], { k: 2, score: 0.5 / 3 }],
  ["no verdict gives no score", ["EE", ""], { k: 0, score: 0 }],
])("%s", (_, tasks, expected) => {
  const outcomes = tasks.map((signs) => [...signs].map((sign) => OUTCOMES[sign] as Outcome));
  expect(passAtK(outcomes)).toEqual(expected);
});
