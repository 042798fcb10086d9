import type { Readable, Writable } from "node:stream";
import type { FileTree } from "../domain/files.js";
import type { Stamp } from "./archive.js";

/** What a provider supplies: an isolated place whose first process is `BOOTSTRAP`. */
export interface Enclosure {
  /** The first process's standard input and output. */
  readonly input: Writable;
  readonly output: Readable;
  /** Shell code that the first process runs before anything else. */
  readonly setup: string;
  /** Moves files from outside, for when the sandbox's own user or tools cannot. */
  readonly outside?: {
    upload(directory: string, files: FileTree, stamp: Stamp): Promise<void>;
    download(directory: string): Promise<FileTree>;
  };
  /** The error to throw now that the first process is lost. */
  explainLoss(reason: string): Promise<Error>;
  /** Resolves once no process or file is left. */
  destroy(): Promise<void>;
}
