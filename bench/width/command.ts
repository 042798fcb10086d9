import { spawnSync } from "node:child_process";
import { z } from "zod";
import { packagePath } from "../../src/system/paths.js";

/** Node's heap. A command that outgrows it crashes, and so fails the benchmark. */
const HEAP_MB = 512;
const REPORT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

export type Timed = { ms: number; peakMb: number; code: number | null; said: string };

/** Runs `pawl` under a cap on memory. */
export function timeCommand(args: readonly string[], home: string, cwd: string): Timed {
  const node = [`--max-old-space-size=${HEAP_MB}`, "--import", REPORT_PEAK];
  const began = performance.now();
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [...node, packagePath("dist/src/cli/main.js"), ...args],
    { cwd, env: { ...process.env, PAWL_HOME: home }, encoding: "utf8", maxBuffer: 2 ** 29 },
  );
  return {
    ms: Math.round(performance.now() - began),
    peakMb: Math.round(
      z.coerce
        .number()
        .catch(Infinity)
        .parse(/peak (\d+)/.exec(stderr)?.[1]) / 1024,
    ),
    code: status,
    said: `${stderr}${stdout.slice(0, 2000)}`,
  };
}
