import { execFile } from "node:child_process";
import { promisify } from "node:util";

export async function git(folder: string, ...args: string[]): Promise<Buffer> {
  const options = { cwd: folder, encoding: "buffer", maxBuffer: 2 ** 28 } as const;
  return (await promisify(execFile)("git", args, options)).stdout;
}
