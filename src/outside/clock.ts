/** Node's timers overflow at about 25 days. */
const LONGEST_MS = 2_000_000_000;

/** An episode's time limit. It stands still during a model call, which is then charged to it. */
export class Clock {
  private leftMs: number;
  private running: { since: number; timer: NodeJS.Timeout } | undefined;

  constructor(
    seconds: number,
    private readonly onTimeUp: () => void,
  ) {
    this.leftMs = Math.min(seconds * 1000, LONGEST_MS);
  }

  start(spentMs = 0): void {
    this.stop();
    this.leftMs -= spentMs;
    if (this.leftMs <= 0) this.onTimeUp();
    else this.running = { since: performance.now(), timer: setTimeout(this.onTimeUp, this.leftMs) };
  }

  stop(): void {
    if (!this.running) return;
    clearTimeout(this.running.timer);
    this.leftMs -= performance.now() - this.running.since;
    this.running = undefined;
  }
}
