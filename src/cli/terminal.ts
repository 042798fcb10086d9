import { createLogUpdate } from "log-update";

const PLAIN_PROGRESS_MS = 10_000;

/** Text from tasks and models must not move the cursor, retitle the window or reorder a line. */
export function harmless(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Results go to standard output, and all else to standard error. */
export class Terminal {
  private readonly live = process.stderr.isTTY
    ? createLogUpdate(process.stderr, { showCursor: true })
    : undefined;
  private shown = { stage: "", text: "", at: 0 };

  constructor(readonly json: boolean) {}

  result(document: unknown, text: string): void {
    this.live?.clear();
    process.stdout.write(`${harmless(this.json ? JSON.stringify(document, null, 2) : text)}\n`);
  }

  notice(text: string): void {
    this.live?.clear();
    process.stderr.write(`${harmless(text)}\n`);
  }

  /** Redrawn in place on a terminal. In a pipe, a line for each new stage and every ten seconds if it has changed. */
  progress(stage: string, text: string): void {
    if (this.live) {
      this.live(harmless(text));
    } else if (
      stage !== this.shown.stage ||
      (text !== this.shown.text && Date.now() - this.shown.at >= PLAIN_PROGRESS_MS)
    ) {
      this.shown = { stage, text, at: Date.now() };
      this.notice(text);
    }
  }
}
