import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const CONTROLLERS = ["memory", "pids", "cpu"] as const;
export type Controller = (typeof CONTROLLERS)[number];

export type Limits = { memoryMb: number; processes: number; cpus?: number | undefined };

/** The caller's own cgroup for one controller. Sandboxes go below it, so its limits still hold. */
export type Parent = { controller: Controller; version: 1 | 2; directory: string };

const CPU_PERIOD = 100_000;
const REMOVAL_ATTEMPTS = 200;

/** The cgroups in which this process has just made a group, and set a limit on it. */
export function usableParents(trialName: string): Parent[] {
  return CONTROLLERS.flatMap((controller) => {
    try {
      const parent = ownCgroup(controller);
      if (!parent) return [];
      const trial = join(parent.directory, trialName);
      try {
        createCgroups([parent], trialName, { memoryMb: 64, processes: 64, cpus: 0.1 });
      } finally {
        if (existsSync(trial)) rmdirSync(trial);
      }
      return [parent];
    } catch {
      return [];
    }
  });
}

/** Returns the files to which a process writes 0 to join. */
export function createCgroups(parents: readonly Parent[], name: string, limits: Limits): string[] {
  const doors = parents.map((parent) => {
    const directory = join(parent.directory, name);
    mkdirSync(directory, { recursive: true });
    for (const [file, value] of Object.entries(limitFiles(parent, limits))) {
      // The files for swap exist only where the kernel accounts for it.
      if (/memsw|swap/.test(file) && !existsSync(join(directory, file))) continue;
      writeFileSync(join(directory, file), String(value), { flag: "r+" });
    }
    // Moving one thread avoids the kernel-wide lock that moving a process takes.
    return join(directory, parent.version === 1 ? "tasks" : "cgroup.procs");
  });
  return [...new Set(doors)];
}

/** A cgroup is busy until the kernel has finished with its last process. False if it stays so. */
export async function removeCgroup(directory: string): Promise<boolean> {
  for (let attempt = 0; attempt < REMOVAL_ATTEMPTS; attempt++) {
    const failure = await rmdir(directory).catch((error: NodeJS.ErrnoException) => error.code);
    if (failure !== "EBUSY") return failure === undefined || failure === "ENOENT";
    await sleep(10);
  }
  return false;
}

function limitFiles(parent: Parent, limits: Limits): Record<string, number | string> {
  const bytes = Math.round(limits.memoryMb * 2 ** 20);
  const quota = Math.max(1000, Math.round((limits.cpus ?? 0) * CPU_PERIOD));
  switch (parent.controller) {
    case "pids":
      return { "pids.max": limits.processes };
    case "memory":
      return parent.version === 1
        ? { "memory.limit_in_bytes": bytes, "memory.memsw.limit_in_bytes": bytes }
        : { "memory.max": bytes, "memory.swap.max": 0 };
    case "cpu":
      if (!limits.cpus) return {};
      return parent.version === 1
        ? { "cpu.cfs_quota_us": Math.min(quota, parentQuota(parent)) }
        : { "cpu.max": `${quota} ${CPU_PERIOD}` };
  }
}

/** Version 1 refuses a quota above the parent's. */
function parentQuota({ directory }: Parent): number {
  const read = (file: string): number => Number(readFileSync(join(directory, file), "utf8"));
  const share = read("cpu.cfs_quota_us") / read("cpu.cfs_period_us");
  return share > 0 ? Math.floor(share * CPU_PERIOD) : Number.POSITIVE_INFINITY;
}

/** The formats are those of cgroups(7) and proc(5). */
function ownCgroup(controller: Controller): Parent | undefined {
  const memberships = lines("/proc/self/cgroup").map((line) => line.split(":"));
  const legacy = memberships.find(([, names]) => names?.split(",").includes(controller));
  const path = (legacy ?? memberships.find(([id]) => id === "0"))?.slice(2).join(":");
  if (path === undefined) return undefined;
  for (const line of lines("/proc/self/mountinfo")) {
    const [mount = "", filesystem = ""] = line.split(" - ");
    const [, , , root = "/", mountPoint = ""] = mount.split(" ");
    const [type, , options = ""] = filesystem.split(" ");
    const matches = legacy
      ? type === "cgroup" && options.split(",").includes(controller)
      : type === "cgroup2";
    const below = relative(root, path);
    if (!matches || below.startsWith("..")) continue;
    return { controller, version: legacy ? 1 : 2, directory: join(mountPoint, below) };
  }
  return undefined;
}

function lines(file: string): string[] {
  return readFileSync(file, "utf8").trim().split("\n");
}
