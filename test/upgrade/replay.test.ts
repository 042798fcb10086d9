import { join } from "node:path";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { expect, it } from "vitest";
import { packagePath } from "../../src/system/paths.js";
import * as workflows from "../../src/workflows/index.js";
import { readHistories } from "./histories.js";
import { FORMATS, releasedFormats } from "./support.js";

Runtime.install({ logger: new DefaultLogger("ERROR", () => {}) });
const recorded = releasedFormats().flatMap((format) =>
  readHistories(join(FORMATS, format, "histories")),
);

async function failuresAmong(histories) {
  const options = { workflowBundle: { codePath: packagePath("dist/workflows.js") } };
  const failures = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories))
    if (error) failures.push(`${workflowId}: ${error.message}`);
  return failures;
}

it("has a recorded history of every workflow, and replays them all", async () => {
  expect(new Set(recorded.map(({ name }) => name.split(".")[0]))).toEqual(
    new Set(Object.keys(workflows)),
  );
  expect(await failuresAmong(recorded)).toEqual([]);
});

it("notices a workflow whose steps have changed", async () => {
  const history = JSON.stringify(recorded.find(({ name }) => name.startsWith("diagnosis.")));
  const changed = JSON.parse(history.replaceAll("surveySweep", "anotherStep"));
  expect(await failuresAmong([changed])).toEqual([expect.stringContaining("Nondeterminism")]);
});
