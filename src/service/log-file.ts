import { appendFileSync, renameSync, statSync } from "node:fs";

const MAX_LOG_BYTES = 5 * 1024 * 1024;

/** A log that moves to `<path>.1` when it is full, so it takes at most twice its limit. */
export class LogFile {
  constructor(
    readonly path: string,
    private readonly maxBytes = MAX_LOG_BYTES,
  ) {}

  append(text: string): void {
    try {
      const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
      if (size > 0 && size + Buffer.byteLength(text) > this.maxBytes) {
        renameSync(this.path, `${this.path}.1`);
      }
      appendFileSync(this.path, text, { mode: 0o600 });
    } catch {
      // A full disk must not end the service, and there is nowhere left to report it.
    }
  }

  note(message: string): void {
    this.append(`${new Date().toISOString()} ${message}\n`);
  }
}
