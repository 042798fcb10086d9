/** Node's timers overflow at about 25 days. */
const LONGEST_MS = 2_000_000_000;
const START_MS = 300_000;

/** An episode's time limit. It stands still during a model call, which is then charged to it. */
export class Clock {
  private leftMs: number;
  private timer: NodeJS.Timeout | undefined;
  private since: number | undefined;

  constructor(
    seconds: number,
    private readonly onTimeUp: () => void,
  ) {
    this.leftMs = Math.min(seconds * 1000, LONGEST_MS);
  }

  /** Until its first call, a program is only starting, which is not counted against its task. */
  awaitStart(): void {
    this.timer = setTimeout(this.onTimeUp, START_MS);
  }

  start(spentMs = 0): void {
    this.stop();
    this.leftMs -= spentMs;
    this.since = performance.now();
    if (this.leftMs <= 0) this.onTimeUp();
    else this.timer = setTimeout(this.onTimeUp, this.leftMs);
  }

  stop(): void {
    clearTimeout(this.timer);
    if (this.since !== undefined) this.leftMs -= performance.now() - this.since;
    this.since = undefined;
  }
}
