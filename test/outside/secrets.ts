import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { mapExecutions } from "../../bench/cluster/histories.js";
import { findService } from "../../src/service/control.js";

/**
 * Prints how often the made-up key occurs in what the sandbox's processes and files hold. The
 * pattern does not match itself.
 */
export const SEARCH_FOR_KEY =
  "echo found $({ cat /proc/*/environ /proc/*/cmdline; find /app /tmp ~ /etc /pawl-agent -type f -exec cat {} +; } 2>/dev/null | grep -ac 'sk-made-[u]p') keys";

/** The files of a home, which are the store, Temporal's database and the logs, that hold the text. */
export function filesHolding(home, text) {
  return readdirSync(home, { recursive: true }).filter((name) => {
    const path = join(home, name);
    return statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(text);
  });
}

/** Every workflow's history, with its payloads as text. */
export async function historiesOf(home) {
  return mapExecutions((await findService(home)).temporal, async ({ workflowId, runId }, client) =>
    JSON.stringify(
      await client.workflow.getHandle(workflowId, runId).fetchHistory(),
      function (key, value) {
        return this[key] instanceof Uint8Array ? Buffer.from(this[key]).toString() : value;
      },
    )
      // The protocol's classes write bytes as base64 before a replacer sees them.
      .replace(/"data":"([\w+/=]+)"/g, (_, data) => Buffer.from(data, "base64").toString()),
  );
}
