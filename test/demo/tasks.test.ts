import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { loadCatalog } from "../../examples/demo/catalog.js";
import { writeSuite } from "../../examples/demo/suite.js";
import { readTestReport } from "../../src/grading/test-report.js";
import { loadTasks } from "../../src/tasks/load.js";
import { openWorkbench, type Workbench } from "./workbench.js";

const catalog = loadCatalog();

describe("the demo's suite", () => {
  it.each(["id", "module", "report"] as const)("has 72 tasks that differ in %s", (field) => {
    expect(new Set(catalog.map((task) => task[field])).size).toBe(72);
  });

  it("is written as folders that Pawl loads, also over an earlier copy", async () => {
    const directory = await mkdtemp(join(tmpdir(), "pawl-demo-"));
    onTestFinished(() => rm(directory, { recursive: true }));
    await writeSuite(directory);
    await writeSuite(directory);

    const { tasks, rejected } = await loadTasks(join(directory, "tasks"));
    expect(rejected).toEqual([]);
    expect(tasks.map(({ id }) => id)).toEqual(catalog.map(({ id }) => id).sort());
    expect(await readdir(join(directory, "harness"))).toEqual(["AGENTS.md"]);
  });
});

describe("doing nothing fails and the reference solution passes", () => {
  let bench: Workbench;
  beforeAll(async () => {
    bench = await openWorkbench(catalog);
  });
  afterAll(() => bench.close());

  it.each(catalog.map((task) => [task.id, task] as const))("%s", async (id, task) => {
    await bench.begin(task);
    expect((await bench.grade(task)).reward).toBe("0");

    await bench.bash(`bash /tests/${id}/solution/solve.sh`);
    const { reward, log } = await bench.grade(task);
    expect(reward).toBe("1");
    expect(readTestReport(log).passed).toHaveLength(task.cases.length);
  });
});
