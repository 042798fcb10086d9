/**
 * Runs inside the sandbox of a replay. With newer models Codex has one tool, `exec`, which takes
 * JavaScript that calls the others. This redoes such a script, given on standard input. It is
 * mounted alone, and so can import nothing of Pawl's.
 */

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

function run(script: string, options: { cwd?: string | undefined; input?: string }): object {
  const { stdout, status } = spawnSync("bash", ["-c", `exec 2>&1; ${script}`], {
    ...options,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  process.exitCode = status ?? 1;
  return { output: stdout ?? "", exit_code: process.exitCode, wall_time_seconds: 0 };
}

function text(value: unknown): void {
  console.log(typeof value === "string" ? value : JSON.stringify(value));
}

Object.assign(globalThis, {
  text,
  notify: text,
  exit: (): never => process.exit(),
  tools: {
    exec_command: async (args: { cmd: string; workdir?: string }): Promise<object> =>
      run(args.cmd, { cwd: args.workdir }),
    async apply_patch(input: string): Promise<object> {
      const result = run("apply_patch", { input });
      if (process.exitCode !== 0) throw new Error(JSON.stringify(result));
      return result;
    },
  },
});

await import(`data:text/javascript;base64,${readFileSync(0).toString("base64")}`);
