type Timer = { at: number; ring: () => void };
type Waiting = { length: number; done: () => void };

/** Virtual time, in mean episodes, with a pool of slots that is served first in, first out. */
export class Clock {
  now = 0;
  /** The soonest is last. There are hardly more than slots, so a sorted array is fast enough. */
  private readonly timers: Timer[] = [];
  private readonly queue: Waiting[] = [];

  constructor(private freeSlots: number) {}

  /** For work that takes no slot. */
  after(length: number, ring: () => void): void {
    const at = this.now + length;
    const later = this.timers.findLastIndex((timer) => timer.at > at);
    this.timers.splice(later + 1, 0, { at, ring });
  }

  inSlot(length: number, done: () => void, place: "first" | "last" = "last"): void {
    if (place === "first") this.queue.unshift({ length, done });
    else this.queue.push({ length, done });
    this.fillSlots();
  }

  /** Lets time pass until nothing is left to happen. */
  run(): void {
    for (let timer = this.timers.pop(); timer; timer = this.timers.pop()) {
      this.now = timer.at;
      timer.ring();
    }
  }

  private fillSlots(): void {
    while (this.freeSlots > 0) {
      const next = this.queue.shift();
      if (!next) return;
      this.freeSlots--;
      this.after(next.length, () => {
        this.freeSlots++;
        next.done();
        this.fillSlots();
      });
    }
  }
}
