import { existsSync } from "node:fs";
import type { OutsideAgent } from "../domain/agent-settings.js";
import type { FileTree } from "../domain/files.js";
import type { HarnessFiles } from "../domain/harness.js";
import { SandboxUnavailableError } from "../sandbox/sandbox.js";
import { adapterFor } from "./agents/index.js";
import { layOut } from "./layout.js";
import { AGENT_HOME, MOUNTED } from "./places.js";

export type Furnishings = { uploads: Record<string, FileTree>; mounts: Record<string, string> };

/** What the agent's commands find in the sandbox, in an episode and in its replays alike. */
export function furnishingsFor(agent: OutsideAgent, harness: HarnessFiles): Furnishings {
  const adapter = adapterFor(agent);
  if (agent.path && !existsSync(agent.path)) {
    throw new SandboxUnavailableError(`the agent's program, ${agent.path}, is gone. Put it back.`);
  }
  return {
    uploads: { [AGENT_HOME]: [...layOut(harness, adapter), ...(adapter.replay?.files ?? [])] },
    mounts: {
      [MOUNTED.runtime]: process.execPath,
      ...(agent.path && { [MOUNTED.program]: agent.path }),
      ...adapter.replay?.mounts,
    },
  };
}
