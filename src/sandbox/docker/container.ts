import { posix } from "node:path";
import { type Duplex, PassThrough, type Readable } from "node:stream";
import type Docker from "dockerode";
import { z } from "zod";
import { messageOf } from "../../domain/errors.js";
import type { FileTree } from "../../domain/files.js";
import { packTree, type Stamp, unpackTree } from "../archive.js";
import { complaintsOn, type Enclosure } from "../enclosure.js";
import { SandboxUnavailableError, UnusableTaskError } from "../sandbox.js";
import { dial, type Engine, statusOf } from "./engine.js";

/** How the engine says that the image lacks bash or the user, or that a limit is absurd. */
const TASK_AT_FAULT =
  /executable file not found|exec format error|unable to find (user|group)|Minimum memory limit/i;

const DELETED = 2;
const changesSchema = z.array(z.object({ Path: z.string(), Kind: z.number() })).nullish();

/** Creates a container, attaches to it and starts it: three calls, and one more to remove it. */
export async function startContainer(
  engine: Engine,
  specification: Docker.ContainerCreateOptions,
  setup: string,
): Promise<Enclosure> {
  let container: AttachedContainer | undefined;
  try {
    const { id } = await engine.call((docker, abortSignal) =>
      docker.createContainer({ ...specification, abortSignal }),
    );
    container = new AttachedContainer(engine, id, setup);
    await container.start();
    return container;
  } catch (error) {
    // The first error says more, and `reap` takes what this leaves.
    await container?.destroy().catch(() => {});
    if (!TASK_AT_FAULT.test(messageOf(error))) throw error;
    throw new UnusableTaskError(
      `The container cannot start; its image needs bash and the task's user: ${messageOf(error)}`,
    );
  }
}

export async function removeContainer(engine: Engine, id: string): Promise<void> {
  await engine
    .call(async (docker, abortSignal) => {
      const container = docker.getContainer(id);
      await container.remove({ force: true, v: true, abortSignal }).catch((error: unknown) => {
        // 409: AutoRemove is already at it.
        if (statusOf(error) !== 409) throw error;
        return container.wait({ condition: "removed", abortSignal });
      });
    })
    .catch((error: unknown) => {
      if (statusOf(error) !== 404) throw error;
    });
}

/** Names every directory from `directory` down, since the engine gives unnamed ones to root. */
function placeIn(directory: string, files: FileTree): FileTree {
  const entries = new Map(files.map((entry) => [entry.path, entry]));
  entries.set(".", { kind: "directory", path: ".", mode: 0o755 });
  for (const file of files) {
    for (let path = posix.dirname(file.path); !entries.has(path); path = posix.dirname(path)) {
      entries.set(path, { kind: "directory", path, mode: 0o755 });
    }
  }
  return [...entries.values()].map((entry) => ({
    ...entry,
    path: posix.join(".", directory, entry.path),
  }));
}

class AttachedContainer implements Enclosure {
  readonly input = new PassThrough();
  readonly output = new PassThrough();
  readonly errors = new PassThrough();
  private socket: Duplex | undefined;
  private readonly complaint = complaintsOn(this.errors);

  constructor(
    private readonly engine: Engine,
    private readonly id: string,
    readonly setup: string,
  ) {}

  readonly outside = {
    upload: async (directory: string, files: FileTree, stamp: Stamp): Promise<void> => {
      const archive = await packTree(placeIn(directory, files), stamp);
      await this.call((container, abortSignal) =>
        container.putArchive(archive, { path: "/", abortSignal }),
      );
    },
    // With "/." the members are named without their directory.
    download: (directory: string): Promise<FileTree> =>
      this.call(async (container, abortSignal) =>
        unpackTree(
          (await container.getArchive({ path: `${directory}/.`, abortSignal })) as Readable,
        ),
      ),
  };

  async start(): Promise<void> {
    const streams = { stream: true, hijack: true, stdin: true, stdout: true, stderr: true };
    await this.call(async (container, abortSignal) => {
      const socket = (await container.attach({ ...streams, abortSignal })) as Duplex;
      this.socket = socket;
      container.modem.demuxStream(socket, this.output, this.errors);
      // dockerode reads on however slowly a checkpoint is stored.
      socket.on("data", () => this.errors.writableNeedDrain && socket.pause());
      this.errors.on("drain", () => socket.resume());
      const lost = (): void => {
        this.output.destroy();
        this.errors.destroy();
      };
      socket.on("end", lost).on("close", lost).on("error", lost);
      this.input.pipe(socket);
      await container.start({ abortSignal });
    });
  }

  async changedPaths(): Promise<{ present: string[]; deleted: string[] }> {
    const path = `/containers/${this.id}/changes`;
    const answer = await this.engine.call((docker, abortSignal) =>
      dial(docker, { path, abortSignal }),
    );
    const changes = changesSchema.parse(answer) ?? [];
    const paths = (deleted: boolean): string[] =>
      changes.filter(({ Kind }) => (Kind === DELETED) === deleted).map(({ Path }) => Path);
    return { present: paths(false), deleted: paths(true) };
  }

  async explainLoss(reason: string): Promise<Error> {
    const trouble = await this.engine.trouble();
    if (trouble) return new SandboxUnavailableError(trouble);
    return new Error(`The sandbox is broken: ${reason}. ${this.complaint()}`.trim());
  }

  async destroy(): Promise<void> {
    try {
      await removeContainer(this.engine, this.id);
    } catch (error) {
      // An engine that comes back finds the input closed, which ends and removes the container.
      if (!(error instanceof SandboxUnavailableError)) throw error;
    } finally {
      this.socket?.destroy();
    }
  }

  private call<T>(
    request: (container: Docker.Container, abortSignal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.engine.call((docker, signal) => request(docker.getContainer(this.id), signal));
  }
}
