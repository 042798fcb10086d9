import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { historyToJSON } from "@temporalio/common/lib/proto-utils.js";
import { expect } from "vitest";
import { mapExecutions } from "../../bench/cluster/histories.js";
import { findService } from "../../src/service/control.js";

const MOST_EVENTS = 400;
/** These name the machine, and no replay reads them. */
const LEFT_OUT = ["identity", "stackTrace", "workerVersion", "binaryChecksum"];

/** Keeps the longest history of each workflow that the current test file ran. */
export async function recordHistories(home, folder) {
  const service = await findService(home);
  if (!service?.ready) return;
  const all = await mapExecutions(
    service.temporal,
    async ({ type, workflowId, runId }, client) => ({
      type,
      workflowId,
      history: await client.workflow.getHandle(workflowId, runId).fetchHistory(),
    }),
  );
  const source = basename(expect.getState().testPath, ".test.ts");
  for (const { type, workflowId, history } of all
    .filter((entry) => entry.history.events.length <= MOST_EVENTS)
    .sort((a, b) => b.history.events.length - a.history.events.length)) {
    const file = join(folder, `${type}.${source}.json.gz`);
    const events = JSON.parse(historyToJSON(history), (key, value) => {
      if (value?.kind === "TASK_QUEUE_KIND_STICKY") return { ...value, name: "sticky" };
      return LEFT_OUT.includes(key) ? undefined : value;
    });
    if (!existsSync(file))
      writeFileSync(file, gzipSync(JSON.stringify({ workflowId, history: events })));
  }
}

export function readHistories(folder) {
  return readdirSync(folder).map((name) => ({
    name,
    ...JSON.parse(gunzipSync(readFileSync(join(folder, name)))),
  }));
}
