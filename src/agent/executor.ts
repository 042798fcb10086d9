import { z } from "zod";
import type { EntryOf } from "../domain/journal.js";
import type { Effects } from "./effects.js";
import type { Role } from "./loop.js";
import { defineTool, type Tool } from "./tool.js";

const OUTPUT_LIMIT = 8000;

export const submitTool: Tool = defineTool("submit", "Finish the task.", z.object({}), () => ({
  output: "Submitted.",
  finished: true,
}));

export function bashTool(effects: Effects): Tool {
  return defineTool(
    "bash",
    "Run a shell command. The directory and variables persist.",
    z.object({ command: z.string() }),
    async ({ command }) => describeResult(await effects.runCommand(command)),
  );
}

export function executorRole(
  instruction: string,
  maxTurns: number,
  effects: Effects,
  taskTools: readonly Tool[] = [],
): Role {
  return {
    task: instruction,
    tools: [bashTool(effects), submitTool, ...taskTools],
    maxTurns,
    outputLimit: OUTPUT_LIMIT,
    nudge(reply, turn): string | undefined {
      if (reply.truncated) return "Your reply was cut off. Keep it shorter, and call a tool.";
      if (turn === 1) return "Nothing was run. Use the bash tool to do the work, then submit.";
      return undefined;
    },
  };
}

function describeResult(result: EntryOf<"command">): string {
  const { output, exitCode, timedOut, timeoutSeconds } = result;
  if (exitCode === 0) return output;
  const status = timedOut
    ? `[stopped after ${Math.round(timeoutSeconds)} seconds; the shell was restarted]`
    : `[exit code ${exitCode}]`;
  return output === "" || output.endsWith("\n") ? `${output}${status}` : `${output}\n${status}`;
}
