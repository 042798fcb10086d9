import { randomBytes } from "node:crypto";
import type { FileTree } from "../domain/files.js";

export const LOGS = "/logs/verifier";

/**
 * Where one run of the tests leaves its results. If `moved`, they are told of a folder with a random
 * name, so whatever appears at the usual place was put there by something else.
 */
export class ResultPlace {
  private readonly folder: string;

  constructor(moved: boolean) {
    this.folder = moved ? `/${randomBytes(6).toString("hex")}` : "";
  }

  get path(): string {
    return LOGS + this.folder;
  }

  pointedTo(tests: FileTree): FileTree {
    return tests.map((entry) => {
      if (entry.kind !== "file" || !entry.content.includes(LOGS) || entry.content.includes(0))
        return entry;
      const text = entry.content.toString("latin1").replaceAll(LOGS, this.path);
      return { ...entry, content: Buffer.from(text, "latin1") };
    });
  }

  /** Sorts the contents of the usual place. */
  read(all: FileTree): { results: FileTree; forged: string[] } {
    const inside = this.folder && `${this.folder.slice(1)}/`;
    return {
      results: all
        .filter(({ path }) => path.startsWith(inside))
        .map((entry) => ({ ...entry, path: entry.path.slice(inside.length) })),
      forged: all
        .filter(({ kind, path }) => kind !== "directory" && !path.startsWith(inside))
        .map(({ path }) => `${LOGS}/${path}`),
    };
  }

  /** So that equal runs leave equal logs. */
  unnamed(output: string): string {
    return output.replaceAll(this.path, LOGS);
  }
}
