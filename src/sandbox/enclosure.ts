import type { Readable, Writable } from "node:stream";
import type { FileTree } from "../domain/files.js";
import type { Stamp } from "./archive.js";

/** What a provider supplies: an isolated place whose first process is `BOOTSTRAP`. */
export interface Enclosure {
  /** The first process's standard input and output. */
  readonly input: Writable;
  readonly output: Readable;
  /** Its standard error, which carries checkpoints. */
  readonly errors: Readable;
  /** Shell code that the first process runs before anything else. */
  readonly setup: string;
  /** Moves files from outside, for when the sandbox's own user or tools cannot. */
  readonly outside?: {
    upload(directory: string, files: FileTree, stamp: Stamp): Promise<void>;
    download(directory: string): Promise<FileTree>;
  };
  /**
   * The paths that differ from the image's. Absent where there is no image, and so few files that
   * all are listed after each command.
   */
  changedPaths?(): Promise<{ present: string[]; deleted: string[] }>;
  /** The error to throw now that the first process is lost. */
  explainLoss(reason: string): Promise<Error>;
  /** Resolves once no process or file is left. */
  destroy(): Promise<void>;
}

/** Keeps the end of what a sandbox that fails to start says. The supervisor's replies begin with NUL. */
export function complaintsOn(errors: Readable): () => string {
  let complaint = "";
  const note = (data: Buffer): void => {
    if (data.includes(0)) errors.off("data", note);
    else complaint = `${complaint}${data}`.slice(-2000);
  };
  errors.on("data", note);
  return () => complaint;
}
