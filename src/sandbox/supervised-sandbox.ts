import { posix } from "node:path";
import pLimit from "p-limit";
import type { FileTree } from "../domain/files.js";
import type { Task } from "../domain/task.js";
import { MAX_TREE_BYTES, type Stamp } from "./archive.js";
import type { Enclosure } from "./enclosure.js";
import { asListed, isWithin } from "./listing.js";
import {
  type CommandResult,
  type Listener,
  type OpenOptions,
  type Sandbox,
  TooLargeError,
  UnusableTaskError,
  type WorkdirState,
} from "./sandbox.js";
import { Channel, ChannelLostError } from "./shell/channel.js";
import { Inside } from "./shell/inside.js";
import { nextClockTick, PersistentShell } from "./shell/persistent-shell.js";
import { supervisorScript } from "./shell/supervisor-script.js";
import { type Inventory, Transfer } from "./shell/transfer.js";

export const DEFAULT_WORKDIR = "/app";
export const HOSTNAME = "sandbox";

const STANDARD_VARIABLES = {
  // Two edits of one size within a second would otherwise run stale bytecode.
  PYTHONDONTWRITEBYTECODE: "1",
  LANG: "C.UTF-8",
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  MANPAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  DEBIAN_FRONTEND: "noninteractive",
};

export type Furnishing = { task: Task; options: OpenOptions; workdir: string; processes: number };

/** Starts the supervisor in an enclosure and puts the task's files there. Owns the enclosure. */
export async function openSandbox(enclosure: Enclosure, furnishing: Furnishing): Promise<Sandbox> {
  const sandbox = new SupervisedSandbox(enclosure, furnishing);
  try {
    await sandbox.furnish();
    return sandbox;
  } catch (error) {
    await sandbox.close();
    if (error instanceof TooLargeError) throw new UnusableTaskError(error.message);
    throw error;
  }
}

type Parts = {
  shell: PersistentShell;
  transfer: Transfer;
  inside: Inside;
  owner: Stamp;
  kernel: string;
};

class SupervisedSandbox implements Sandbox {
  readonly workdir: string;
  private readonly channel: Channel;
  private readonly sideChannel: Channel;
  private readonly parts: Promise<Parts>;
  private readonly oneAtATime = pLimit(1);
  private readonly oneInspection = pLimit(1);
  private furnished: Inventory | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly enclosure: Enclosure,
    private readonly furnishing: Furnishing,
  ) {
    this.workdir = absolute(furnishing.workdir);
    this.channel = new Channel(enclosure.input, enclosure.output);
    this.sideChannel = new Channel(enclosure.input, enclosure.errors, this.channel.token);
    this.parts = this.startSupervisor();
    furnishing.options.signal?.addEventListener("abort", this.closeOnAbort);
  }

  furnish(): Promise<void> {
    const { task, options } = this.furnishing;
    return this.withParts(async ({ transfer, owner, kernel }) => {
      options.signal?.throwIfAborted();
      const environment = task.environment.kind === "dockerfile" ? [] : task.files.environment;
      await transfer.upload(this.workdir, environment, owner);
      for (const [directory, files] of Object.entries(options.uploads ?? {})) {
        await transfer.upload(absolute(directory), files, owner);
      }
      if (options.watch === "nothing" || this.workdir === "/") return;
      this.furnished = await transfer.inventory(this.workdir);
      await nextClockTick(kernel);
    });
  }

  run(
    command: string,
    timeoutSeconds: number,
    timeUp?: AbortSignal,
    listen?: Listener,
  ): Promise<CommandResult> {
    return this.withParts(({ shell }) => shell.run(command, timeoutSeconds, timeUp, listen));
  }

  upload(directory: string, files: FileTree): Promise<void> {
    return this.withParts(({ shell, transfer, owner }) => {
      shell.forgetFiles();
      // With the fixed time of the task's own files, `make` would take these for unchanged.
      return transfer.upload(absolute(directory), files, { ...owner, mtime: new Date() });
    });
  }

  download(directory: string): Promise<FileTree> {
    return this.withParts(({ transfer }) => transfer.download(absolute(directory)));
  }

  readWorkdir(roomBytes = MAX_TREE_BYTES): Promise<WorkdirState> {
    return this.withParts(({ transfer }) =>
      transfer.downloadSince(this.workdir, this.furnished, roomBytes),
    );
  }

  inspect<T>(work: (inside: Inside) => Promise<T>): Promise<T> {
    return this.withParts(({ inside }) => work(inside), this.oneInspection);
  }

  close(): Promise<void> {
    this.furnishing.options.signal?.removeEventListener("abort", this.closeOnAbort);
    this.channel.abandon("it is closed");
    this.sideChannel.abandon("it is closed");
    this.closing ??= this.enclosure.destroy();
    return this.closing;
  }

  /** A failure here reaches the owner, whose own `close` returns the same promise. */
  private readonly closeOnAbort = (): void => void this.close().catch(() => {});

  private async startSupervisor(): Promise<Parts> {
    const { channel, enclosure, workdir } = this;
    const watchesCommands = (this.furnishing.options.watch ?? "commands") === "commands";
    channel.write(
      supervisorScript(channel.token, {
        processLimit: this.furnishing.processes,
        setup: enclosure.setup,
        watchesCommands,
      }),
    );
    const [uid, gid, kernel = "", ...home] = (await channel.receive(["ready"])).words;
    const variables = { ...STANDARD_VARIABLES, ...this.furnishing.options.variables };
    const watched = [workdir, absolute(home.join(" ")), "/tmp"].map(asListed);
    const listed = [
      ...outermost(enclosure.changedPaths ? [...watched, "/var/tmp", "/etc/hosts"] : ["/"]),
      "/dev/shm",
    ];
    const shell = new PersistentShell(channel, {
      workdir,
      variables,
      kernel,
      watchesCommands,
      listed,
      watched,
    });
    const mounts = Object.keys(this.furnishing.options.mounts ?? {}).map(asListed);
    const place = { listed, mounts, kernel, isRoot: uid === "0", enclosure };
    return {
      kernel,
      shell,
      inside: new Inside(channel, this.sideChannel, shell, place),
      transfer: new Transfer(channel, enclosure.outside),
      owner: { uid: Number(uid), gid: Number(gid) },
    };
  }

  private withParts<T>(work: (parts: Parts) => Promise<T>, queue = this.oneAtATime): Promise<T> {
    return queue(async () => {
      try {
        const parts = await this.parts;
        if (this.closing) throw new ChannelLostError("it is closed");
        return await work(parts);
      } catch (error) {
        this.furnishing.options.signal?.throwIfAborted();
        if (this.closing) throw new Error("The sandbox is closed.");
        if (error instanceof ChannelLostError)
          throw await this.enclosure.explainLoss(error.message);
        throw error;
      }
    });
  }
}

function outermost(folders: readonly string[]): string[] {
  const unique = [...new Set(folders)];
  return unique.filter(
    (folder) =>
      !isWithin(
        unique.filter((other) => other !== folder),
        folder,
      ),
  );
}

function absolute(directory: string): string {
  return posix.resolve("/", directory);
}
