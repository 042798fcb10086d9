import type { FileTree } from "../domain/files.js";
import type { Task } from "../domain/task.js";
import type { Installing } from "./dependencies.js";
import type { Inside } from "./shell/inside.js";

export type CommandResult = {
  /** Standard output and error, interleaved. Past the limit, the middle is dropped. */
  output: string;
  /** 124 after a timeout. */
  exitCode: number;
  timedOut: boolean;
  truncated: boolean;
  /** Files changed under the working directory, HOME or /tmp. Caches of git and Python aside. */
  changedDisk: boolean;
  /** The shell's directory, variables, functions, options or background jobs changed. */
  changedShell: boolean;
};

/** The working directory as it stands. What is `untouched` is as it was when the sandbox opened. */
export type WorkdirState = {
  touched: FileTree;
  untouched: readonly string[];
  /** Changed, but not read for want of room. */
  leftOut?: readonly string[];
  /** Touched paths whose time of modification is as it was. */
  sameTime?: ReadonlySet<string>;
};

export type Listener = (output: Buffer) => void;

export interface Sandbox {
  /** Where the shell starts. */
  readonly workdir: string;
  /**
   * Runs one command in the persistent shell. Nothing a command does makes this throw: if it ends
   * the shell or times out, its own processes are killed and the next command gets a new shell on the
   * same files. It throws only when the sandbox itself is broken or closed. `timeUp` brings the
   * timeout forward, for a caller that keeps a clock of its own. `listen` gets all the output, uncut.
   */
  run(
    command: string,
    timeoutSeconds: number,
    timeUp?: AbortSignal,
    listen?: Listener,
  ): Promise<CommandResult>;
  /** Adds files under `directory`, creating it. Nothing is ever unpacked on the host. */
  upload(directory: string, files: FileTree): Promise<void>;
  /** Reads a directory, without following links. A missing one is empty. */
  download(directory: string): Promise<FileTree>;
  /** Reads only what has changed, so a large repository costs no more than its listing. */
  readWorkdir(roomBytes?: number): Promise<WorkdirState>;
  /** For `Checkpoints`. Unlike the rest, it does not wait for a command to end. */
  inspect<T>(work: (inside: Inside) => Promise<T>): Promise<T>;
  /** Ends every process and removes every file. Safe to call twice, or during a command. */
  close(): Promise<void>;
}

export type OpenOptions = {
  /** Already expanded. */
  variables: Record<string, string>;
  user?: string | undefined;
  network: boolean;
  /** Absolute directory to files, placed after the task's environment. Saves round trips. */
  uploads?: Record<string, FileTree>;
  /** Absolute path to the host's file, folder or socket that is seen there, read-only. */
  mounts?: Record<string, string> | undefined;
  /**
   * What to keep track of, which takes a listing of the files each time. With `workdir`, every
   * command is taken to have changed the disk and the shell; with `nothing`, every file is taken as touched too.
   */
  watch?: "commands" | "workdir" | "nothing";
  /** Makes this the set-up step of mining, which fills the directory that tasks later read. */
  installing?: Installing;
  /** Aborting closes the sandbox. */
  signal?: AbortSignal;
};

export type SandboxKind = "docker" | "bubblewrap";

export interface SandboxProvider {
  readonly kind: SandboxKind;
  /** A fresh sandbox holding the task's environment, and neither its tests nor its solution. */
  open(task: Task, options: OpenOptions): Promise<Sandbox>;
  /** One line for each limit, saying how it is enforced on this machine, or that it is not. */
  describeLimits(): Promise<string[]>;
  /** Removes what dead processes of this home left behind, and nothing else. */
  reap(): Promise<void>;
}

/** The engine does not answer. No task is at fault, so callers wait. */
export class SandboxUnavailableError extends Error {
  override readonly name = "SandboxUnavailableError";
}

/** This task cannot run here: its image does not build, or it needs Docker. */
export class UnusableTaskError extends Error {
  override readonly name = "UnusableTaskError";
}

/** A download passed the limit on size or on the number of files. */
export class TooLargeError extends Error {
  override readonly name = "TooLargeError";
}

/** A recorded state cannot be had. The sandbox is then of no use. */
export class StateLostError extends Error {
  override readonly name = "StateLostError";
}
