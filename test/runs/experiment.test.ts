import { afterAll, expect, it } from "vitest";
import { acrossRuns } from "../../src/search/across-runs.js";
import { latch, obedient, untilStatus } from "../support/evolving.js";
import { call, createProject, follow } from "../support/project.js";
import { offered, roundOf, selfUpdatingConfig, write } from "../support/self-updating.js";

const project = createProject();
afterAll(() => project.dispose());

/** With `verify` on offer it finds the rule in round 1. In round 2 it always drops the rule. */
const candidate = (request) => {
  const finds = offered(request).includes("verify") && roundOf(request) === 1;
  return follow(request, [
    write("notes.md", finds ? "Write 42." : `Be careful, in round ${roundOf(request)}.`),
    call("propose", { summary: "An edit." }),
  ]);
};

it("runs a matrix over seeds, one durable run after another, and prints its table", async () => {
  const held = latch();
  const executor = (request) => held.opened.then(() => obedient(request));
  const { config } = await selfUpdatingConfig(project, { 1: [] }, { candidate, executor });
  project.writeConfig(config);
  const cells = ["--cells", "neither,both", "--seeds", "2"];
  await project.cli(["experiment", "table-1", ...cells, "--id", "x", "--detach"]);
  await untilStatus(project, "x.both.42", {
    waitingFor: { reason: "its turn, after run x.neither.42" },
    spent: { episodes: 0 },
  });
  await project.pawl.down();
  held.open();

  const { json, code } = await project.cli(["wait", "x", "--json"]);
  expect([code, json.state]).toEqual([0, "completed"]);
  expect(json.cells).toMatchObject([
    { cell: "neither", initial: 0, selected: { gain: 0 }, last: { gain: 0 } },
    {
      cell: "both",
      selected: { score: 1, gain: 1, interval: [expect.closeTo(1 - Math.SQRT2), 1] },
      last: { gain: 0 },
    },
  ]);
  const runs = await project.pawl.list();
  expect(runs.map(({ versions }) => versions.length).sort()).toEqual([1, 1, 2, 2]);
  expect(json.spent.tokens).toBe(runs.reduce((sum, { spent }) => sum + spent.tokens, 0));
  expect((await project.cli(["status", "x"])).stdout).toMatch(
    /^both +2\/2 +1,1 +0\.0% +100\.0% \+100\.0/m,
  );
});

it("refuses a bad cell before any run exists", async () => {
  const before = (await project.pawl.list()).length;
  project.write(".", { "cells.yaml": "\uFEFFfine:\r\n  rounds: 1\r\nbad:\r\n  hots: ahe\r\n" });
  const { code, stderr } = await project.cli(["experiment", "cells.yaml"]);
  expect(code).toBe(2);
  expect(stderr).toContain('cells.yaml, cell bad: unknown setting "hots". Did you mean "host"?');
  expect(await project.pawl.list()).toHaveLength(before);
});

it("gives Student's interval over runs", () => {
  // Mean 2, standard error 1 / sqrt(3), and t(0.975, 2) = 4.3027.
  const { mean, interval } = acrossRuns([1, 2, 3]);
  expect(mean).toBe(2);
  expect(interval[1]).toBeCloseTo(2 + 4.3027 / Math.sqrt(3), 3);
  expect(acrossRuns([1]).interval).toBeNull();
});
