import pLimit from "p-limit";
import { expect, test } from "vitest";
import { loadTasks } from "../../src/tasks/load.js";
import { dataPath } from "../support/data.js";
import { gradeRow } from "./grade-row.js";

test("in all 427 MBPP rows, the reference solution passes and doing nothing fails", async () => {
  const { tasks, rejected } = await loadTasks(dataPath("mbpp/mbpp-sanitized.jsonl"));
  expect(rejected).toEqual([]);
  expect(tasks).toHaveLength(427);
  const graded = await pLimit(2).map(tasks, async (task) => ({
    id: task.id,
    reference: await gradeRow(task, "reference"),
    nothing: await gradeRow(task, []),
  }));
  expect(
    graded.filter(({ reference, nothing }) => reference.reward !== "1" || nothing.reward !== "0"),
  ).toEqual([]);
});
