import { afterAwake, awakeMs } from "../system/awake-clock.js";

const START_MS = 300_000;

/** An episode's time limit. It stands still during a model call, which is then charged to it. */
export class Clock {
  private cancel: (() => void) | undefined;
  private since: number | undefined;
  private holds = 0;
  private ended = false;

  constructor(
    private readonly seconds: number,
    private readonly onTimeUp: () => void,
    private countedMs = 0,
  ) {}

  get spentMs(): number {
    return this.countedMs + (this.since === undefined ? 0 : awakeMs() - this.since);
  }

  get isUp(): boolean {
    return this.spentMs >= this.seconds * 1000;
  }

  /** Until its first call, a program is only starting, which is not counted against its task. */
  awaitStart(extraMs = 0): void {
    this.stop();
    if (!this.ended) this.cancel = afterAwake(START_MS + extraMs, this.onTimeUp);
  }

  /** The clock stands still for this work, and runs after it. */
  async without<T>(work: () => Promise<T>): Promise<T> {
    this.stop();
    this.holds += 1;
    try {
      return await work();
    } finally {
      this.holds -= 1;
      if (this.holds === 0 && !this.ended) this.start();
    }
  }

  charge(ms: number): void {
    this.countedMs += ms;
  }

  end(): void {
    this.ended = true;
    this.stop();
  }

  private start(): void {
    const leftMs = this.seconds * 1000 - this.countedMs;
    this.since = awakeMs();
    if (leftMs <= 0) this.onTimeUp();
    else this.cancel = afterAwake(leftMs, this.onTimeUp);
  }

  private stop(): void {
    this.cancel?.();
    this.countedMs = this.spentMs;
    this.since = undefined;
  }
}
