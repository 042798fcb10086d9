import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { hashValue } from "../domain/hash.js";

/** Names this process, so that a later one can tell whether what it left is still in use. */
export function currentOwner(): string {
  return [processTable(), process.pid, startTime(process.pid) ?? ""].join("-");
}

/** False when it cannot be known, as for a process of another machine or container. */
export function ownerIsDead(owner: string): boolean {
  const [table, pid, started] = owner.split("-");
  if (table !== processTable() || !Number(pid)) return false;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ESRCH") return true;
  }
  const actual = startTime(Number(pid));
  return actual !== undefined && actual !== started;
}

function processTable(): string {
  const namespace = process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : "";
  return hashValue([hostname(), namespace]).slice(0, 12);
}

/** Tells a process from a later one with the same id. These are fields 3 and 22 in proc(5). */
function startTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "ended" : fields[19];
  } catch {
    return undefined;
  }
}
