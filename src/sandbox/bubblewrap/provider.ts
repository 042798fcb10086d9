import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { release } from "node:os";
import { basename, join, resolve } from "node:path";
import type { SandboxSettings } from "../../domain/sandbox-settings.js";
import type { Task } from "../../domain/task.js";
import { quote } from "../../system/shell.js";
import { complaintsOn, type Enclosure } from "../enclosure.js";
import { kernelIsAtLeast } from "../kernel.js";
import { currentOwner, ownerIsDead } from "../owner.js";
import {
  type OpenOptions,
  type Sandbox,
  type SandboxProvider,
  UnusableTaskError,
} from "../sandbox.js";
import { SHELL_LIMITS } from "../shell/persistent-shell.js";
import { BOOTSTRAP } from "../shell/supervisor-script.js";
import { DEFAULT_WORKDIR, HOSTNAME, openSandbox } from "../supervised-sandbox.js";
import {
  type Controller,
  createCgroups,
  type Limits,
  type Parent,
  removeCgroup,
  usableParents,
} from "./cgroups.js";
import { HostView } from "./mounts.js";
import { ISOLATION, SANDBOX_UID, workingBubblewrap } from "./program.js";

const HOME = "/home/agent";
const EXIT_GRACE_MS = 1000;

/** Stand-ins for the host's files, which name its users and machines. */
const IDENTITY = `
mkdir -p /etc /var/tmp
echo 'agent:x:${SANDBOX_UID}:${SANDBOX_UID}::${HOME}:/bin/bash' >/etc/passwd
echo 'agent:x:${SANDBOX_UID}:' >/etc/group
[[ -e /etc/hosts ]] || printf '127.0.0.1 localhost ${HOSTNAME}\\n::1 localhost\\n' >/etc/hosts
umask 022
ulimit -c 0`;

export async function createBubblewrapProvider(
  settings: SandboxSettings,
  home: string,
  hidden: readonly string[],
): Promise<SandboxProvider> {
  const records = join(home, "sandboxes");
  await mkdir(records, { recursive: true });
  const view = new HostView(settings.toolchains, [home, ...hidden]);
  const bwrap = await workingBubblewrap();
  return new BubblewrapProvider(settings, records, view, bwrap, usableParents(uniqueName()));
}

function uniqueName(): string {
  return `pawl.${currentOwner()}.${randomBytes(4).toString("hex")}`;
}

/** Files live in memory and count against its limit, so they must leave room for processes. */
function diskMb(memoryMb: number): number {
  return Math.ceil(memoryMb / 2);
}

class BubblewrapProvider implements SandboxProvider {
  readonly kind = "bubblewrap";

  constructor(
    private readonly settings: SandboxSettings,
    /** Holds one file for each sandbox, listing its cgroups. Nothing else outlives a crash. */
    private readonly records: string,
    private readonly view: HostView,
    private readonly bwrap: readonly string[],
    private readonly cgroups: readonly Parent[],
  ) {}

  async open(task: Task, options: OpenOptions): Promise<Sandbox> {
    options.signal?.throwIfAborted();
    if (task.environment.kind !== "files") {
      const what = task.environment.kind === "image" ? "names an image" : "has a Dockerfile";
      throw new UnusableTaskError(
        `${task.id} ${what}, so it needs Docker. Start Docker and set sandbox.kind to docker.`,
      );
    }
    const { processes } = this.settings;
    const limits = {
      memoryMb: task.memoryMb ?? this.settings.memoryMb,
      processes,
      cpus: task.cpus,
    };
    const workdir = task.workdir ?? DEFAULT_WORKDIR;
    const writable = [workdir, ...Object.keys(options.uploads ?? {})].map((at) => resolve("/", at));
    const args = this.argumentsFor(this.view.for(task, options), limits, writable, options);
    return openSandbox(await this.enclose(args, limits), { task, options, workdir, processes });
  }

  async describeLimits(): Promise<string[]> {
    const { memoryMb, processes } = this.settings;
    const [memory, pids, cpu] = (["memory", "pids", "cpu"] as const).map((controller) => {
      const parent = this.cgroupFor(controller);
      return parent && `cgroup v${parent.version}`;
    });
    const counter = pids ?? (processRlimitHolds() ? "rlimit" : undefined);
    return [
      ...SHELL_LIMITS,
      memory
        ? `memory: ${memoryMb} MiB for the whole sandbox, by ${memory}`
        : `memory: ${memoryMb} MiB of private data for each process, by rlimit; the total is not limited`,
      counter
        ? `processes: ${processes}, by ${counter}`
        : "processes: not limited; no cgroup is writable, and the rlimit needs Linux 5.14 and a user other than root",
      cpu ? `cpu: as the task asks, by ${cpu}` : "cpu: not limited; no cgroup is writable",
      `disk: ${diskMb(memoryMb)} MiB, by the size of a tmpfs`,
    ];
  }

  async reap(): Promise<void> {
    for (const name of await readdir(this.records).catch(() => [])) {
      if (ownerIsDead(name.split(".")[1] ?? "")) await this.removeRecorded(name);
    }
  }

  private cgroupFor(controller: Controller): Parent | undefined {
    return this.cgroups.find((parent) => parent.controller === controller);
  }

  private argumentsFor(
    view: HostView,
    limits: Limits,
    writable: readonly string[],
    { network, mounts = {} }: OpenOptions,
  ): string[] {
    const tmpfs = (megabytes: number, path: string): string[] => [
      "--size",
      String(Math.ceil(megabytes * 2 ** 20)),
      "--tmpfs",
      path,
    ];
    const variables = { PATH: view.searchPath, HOME, USER: "agent", SHELL: "/bin/bash" };
    return [
      ...ISOLATION,
      ...(network ? ["--share-net"] : []),
      ...tmpfs(diskMb(limits.memoryMb), "/"),
      ...["--proc", "/proc", "--dev", "/dev", ...tmpfs(limits.memoryMb / 8, "/dev/shm")],
      ...["--remount-ro", "/dev", "--perms", "1777", "--dir", "/tmp", "--dir", HOME],
      ...view.mounts(writable, network),
      ...Object.entries(mounts).flatMap(([target, source]) => ["--ro-bind", source, target]),
      ...["--chdir", "/", "--clearenv"],
      ...Object.entries(variables).flatMap((variable) => ["--setenv", ...variable]),
      ...BOOTSTRAP,
    ];
  }

  private rlimits({ memoryMb, processes }: Limits): string[] {
    return [
      // Limiting address space instead would stop Node and Java, which reserve far more than they use.
      ...(this.cgroupFor("memory") ? [] : [`ulimit -d ${Math.ceil(memoryMb * 1024)}`]),
      ...(this.cgroupFor("pids") || !processRlimitHolds() ? [] : [`ulimit -u ${processes}`]),
    ];
  }

  private async enclose(args: readonly string[], limits: Limits): Promise<Enclosure> {
    const name = uniqueName();
    const parents = this.cgroups.filter(({ controller }) => controller !== "cpu" || limits.cpus);
    const directories = new Set(parents.map(({ directory }) => join(directory, name)));
    await writeFile(join(this.records, name), [...directories].join("\n"));
    let doors: string[];
    try {
      doors = createCgroups(parents, name, limits);
    } catch (error) {
      await this.removeRecorded(name);
      throw error;
    }

    const launcher = [...doors.map((door) => `echo 0 >${quote(door)}`), 'exec "$@"'].join(" && ");
    // Detached, so that Ctrl-C in a terminal reaches only Pawl. It still dies with Pawl.
    const child = spawn("/bin/sh", ["-c", launcher, "sh", ...this.bwrap, ...args], {
      env: { PATH: process.env.PATH },
      cwd: "/",
      detached: true,
    });
    const complaint = complaintsOn(child.stderr);
    const exited = new Promise((done) => child.on("close", done).on("error", done));
    const stop = async (): Promise<void> => {
      // When the first process ends by itself, bwrap exits only after all the others are gone.
      child.stdin.end();
      const impatience = setTimeout(() => child.kill("SIGKILL"), EXIT_GRACE_MS);
      await exited;
      clearTimeout(impatience);
    };
    return {
      input: child.stdin,
      output: child.stdout,
      errors: child.stderr,
      setup: [IDENTITY, ...this.rlimits(limits)].join("\n"),
      explainLoss: async (reason): Promise<Error> => {
        await stop();
        return new Error(`The sandbox is broken: ${reason}. ${complaint()}`.trim());
      },
      destroy: async (): Promise<void> => {
        await stop();
        await this.removeRecorded(name);
      },
    };
  }

  private async removeRecorded(name: string): Promise<void> {
    const record = join(this.records, name);
    const listed = (await readFile(record, "utf8").catch(() => "")).split("\n");
    const removed = await Promise.all(
      listed.filter((path) => basename(path) === name).map(removeCgroup),
    );
    if (removed.every(Boolean)) await rm(record, { force: true });
  }
}

/** Root is exempt, and older kernels count all of the user's processes, not only the sandbox's. */
function processRlimitHolds(): boolean {
  return process.getuid?.() !== 0 && kernelIsAtLeast(release(), 5, 14);
}
