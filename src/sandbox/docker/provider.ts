import { mkdir, realpath } from "node:fs/promises";
import type Docker from "dockerode";
import { z } from "zod";
import { hashBytes } from "../../domain/hash.js";
import type { SandboxSettings } from "../../domain/sandbox-settings.js";
import type { Task } from "../../domain/task.js";
import type { Environment } from "../../system/environment.js";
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
import { removeContainer, startContainer } from "./container.js";
import { dial, Engine } from "./engine.js";
import { type Image, Images } from "./images.js";

const HOME_LABEL = "pawl.home";
const OWNER_LABEL = "pawl.owner";
const CPU_PERIOD = 100_000;
const NEEDS_HOST = "it was mined with this machine's toolchain, so it needs `sandbox: bubblewrap`";

/** What package managers, `su` and servers need. */
const CAPABILITIES = [
  "CHOWN",
  "DAC_OVERRIDE",
  "FOWNER",
  "FSETID",
  "KILL",
  "NET_BIND_SERVICE",
  "SETGID",
  "SETUID",
];

const WRITE_HOSTS = `printf '127.0.0.1 localhost ${HOSTNAME}\\n::1 localhost\\n' >/etc/hosts`;

const supportSchema = z.object({
  MemoryLimit: z.boolean().optional(),
  PidsLimit: z.boolean().optional(),
  CpuCfsQuota: z.boolean().optional(),
});

export async function createDockerProvider(
  settings: SandboxSettings,
  home: string,
  environment?: Environment,
): Promise<SandboxProvider> {
  await mkdir(home, { recursive: true });
  const homeId = hashBytes(await realpath(home)).slice(0, 16);
  return new DockerProvider(await Engine.fromEnvironment(environment), settings, homeId);
}

class DockerProvider implements SandboxProvider {
  readonly kind = "docker";
  private readonly images: Images;

  constructor(
    private readonly engine: Engine,
    private readonly settings: SandboxSettings,
    private readonly homeId: string,
  ) {
    this.images = new Images(engine, settings);
  }

  async open(task: Task, options: OpenOptions): Promise<Sandbox> {
    options.signal?.throwIfAborted();
    if (task.dependencies) throw new UnusableTaskError(NEEDS_HOST);
    const image = await unlessAborted(this.images.forTask(task), options.signal);
    const imageWorkdir = task.environment.kind === "files" ? undefined : image.workdir;
    const workdir = task.workdir ?? (imageWorkdir === "/" ? undefined : imageWorkdir);
    const specification = this.specify(task, options, image);
    const setup = specification.NetworkDisabled ? WRITE_HOSTS : "";
    return openSandbox(await startContainer(this.engine, specification, setup), {
      task,
      options,
      workdir: workdir ?? DEFAULT_WORKDIR,
      processes: this.settings.processes,
    });
  }

  async describeLimits(): Promise<string[]> {
    const support = supportSchema.parse(
      await this.engine.call((docker, abortSignal) => dial(docker, { path: "/info", abortSignal })),
    );
    const line = (name: string, supported: boolean | undefined, limit: string): string =>
      `${name}: ${supported ? `${limit}, by Docker's cgroup` : "not limited; this engine cannot"}`;
    return [
      ...SHELL_LIMITS,
      line("memory", support.MemoryLimit, `${this.settings.memoryMb} MiB for the whole sandbox`),
      line("processes", support.PidsLimit, String(this.settings.processes)),
      line("cpu", support.CpuCfsQuota, "as the task asks"),
      "disk: not limited",
    ];
  }

  async reap(): Promise<void> {
    const filters = { label: [`${HOME_LABEL}=${this.homeId}`] };
    const containers = await this.engine.call((docker, abortSignal) =>
      docker.listContainers({ all: true, filters, abortSignal }),
    );
    for (const { Id, Labels } of containers) {
      if (ownerIsDead(Labels[OWNER_LABEL] ?? "")) await removeContainer(this.engine, Id);
    }
  }

  private specify(task: Task, options: OpenOptions, image: Image): Docker.ContainerCreateOptions {
    const memory = Math.round((task.memoryMb ?? this.settings.memoryMb) * 2 ** 20);
    const user = options.user ?? image.user ?? "";
    const quota = task.cpus && Math.max(1000, Math.round(task.cpus * CPU_PERIOD));
    return {
      Image: image.id,
      Entrypoint: BOOTSTRAP,
      Cmd: [],
      User: user,
      Hostname: HOSTNAME,
      WorkingDir: "/",
      Labels: { [HOME_LABEL]: this.homeId, [OWNER_LABEL]: currentOwner() },
      Healthcheck: { Test: ["NONE"] },
      // If Pawl dies, the input closes, the first process ends, and the engine removes the rest.
      OpenStdin: true,
      StdinOnce: true,
      AttachStdin: true,
      // This skips the engine's slow network set-up, but leaves /etc/hosts for root to write.
      NetworkDisabled: !options.network && /^(root|0|)(:|$)/.test(user),
      HostConfig: {
        AutoRemove: true,
        // The supervisor must be process 1, whatever the engine's default.
        Init: false,
        NetworkMode: options.network ? "default" : "none",
        Mounts: Object.entries(options.mounts ?? {}).map(([Target, Source]) => ({
          Type: "bind",
          Source,
          Target,
          ReadOnly: true,
        })),
        CapDrop: ["ALL"],
        CapAdd: CAPABILITIES,
        SecurityOpt: ["no-new-privileges"],
        Memory: memory,
        MemorySwap: memory,
        ShmSize: Math.ceil(memory / 8),
        PidsLimit: this.settings.processes,
        ...(quota ? { CpuPeriod: CPU_PERIOD, CpuQuota: quota } : {}),
        Ulimits: [{ Name: "core", Soft: 0, Hard: 0 }],
        LogConfig: { Type: "none", Config: {} },
      },
    };
  }
}

/** Stops waiting but lets the work go on, since other callers may share it. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
  });
}
