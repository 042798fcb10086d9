import { createLogUpdate } from "log-update";
import { harmless } from "../wording/text.js";

const PLAIN_PROGRESS_MS = 10_000;
const USUAL_COLUMNS = 80;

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

  /**
   * A terminal gets `view`, redrawn in place. A pipe gets a line for each new stage, and every ten
   * seconds if it has changed.
   */
  progress(stage: string, text: string, view = (_columns: number): string => text): void {
    if (this.live) {
      this.live(harmless(view(process.stderr.columns || USUAL_COLUMNS)));
    } else if (
      stage !== this.shown.stage ||
      (text !== this.shown.text && Date.now() - this.shown.at >= PLAIN_PROGRESS_MS)
    ) {
      this.shown = { stage, text, at: Date.now() };
      this.notice(text);
    }
  }
}
