import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { installPeer } from "../../../bench/peers/install.js";
import { packagePath } from "../../../src/system/paths.js";
import { folderOf } from "../folders.js";

export function installSwebench(): Promise<string> {
  return installPeer({ name: "swebench-5.0.2", pip: ["swebench==5.0.2", "pytest==8.4.2"] });
}

export async function askSwebench(job: "judge" | "evaluate" | "write_parquet", request: object) {
  const python = join(await installSwebench(), "bin/python");
  const running = promisify(execFile)(python, ["-I", packagePath("test/tasks/swe/peer.py"), job], {
    cwd: folderOf({}),
    maxBuffer: 2 ** 28,
  });
  running.child.stdin?.end(JSON.stringify(request));
  return JSON.parse((await running).stdout);
}
