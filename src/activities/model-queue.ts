import { randomUUID } from "node:crypto";
import type { ModelSettings } from "../domain/model-settings.js";
import { type ModelSlotStore, SLOT_RENEWAL_MS } from "../store/model-slots.js";

/** Another worker's release is seen only by asking. */
const ASK_EVERY_MS = 100;

type Waiter = { since: number; admit(): void };
type Use = { held: number; waiters: Waiter[] };

/** One worker's calls to one model, held to a limit that all workers share. */
class ModelQueue {
  private readonly worker = randomUUID();
  private readonly uses = new Map<string, Use>();
  private timer: NodeJS.Timeout | undefined;
  private isSettling = false;
  private hasChanged = false;

  constructor(
    private readonly slots: ModelSlotStore,
    private readonly model: string,
    private readonly limit: number,
  ) {}

  async withSlot<T>(run: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const use = this.uses.get(run) ?? { held: 0, waiters: [] };
    this.uses.set(run, use);
    await new Promise<void>((resolve, reject) => {
      const giveUp = (): void => {
        use.waiters = use.waiters.filter((other) => other !== waiter);
        reject(signal.reason);
      };
      const admit = (): void => {
        signal.removeEventListener("abort", giveUp);
        use.held += 1;
        resolve();
      };
      const waiter = { since: Date.now(), admit };
      signal.addEventListener("abort", giveUp, { once: true });
      use.waiters.push(waiter);
      void this.settle();
    });
    try {
      return await work();
    } finally {
      use.held -= 1;
      void this.settle();
    }
  }

  private async settle(): Promise<void> {
    this.hasChanged = true;
    if (this.isSettling) return;
    this.isSettling = true;
    clearTimeout(this.timer);
    while (this.hasChanged) {
      this.hasChanged = false;
      await this.admitGranted();
    }
    this.isSettling = false;
    if (this.uses.size === 0) return;
    const isWaiting = [...this.uses.values()].some(({ waiters }) => waiters.length > 0);
    this.timer = setTimeout(() => this.settle(), isWaiting ? ASK_EVERY_MS : SLOT_RENEWAL_MS);
  }

  private async admitGranted(): Promise<void> {
    for (const [run, use] of this.uses)
      if (use.held + use.waiters.length === 0) this.uses.delete(run);
    const uses = [...this.uses];
    const demands = uses.map(([run, { held, waiters }]) => ({
      run,
      held,
      waiting: waiters.length,
      since: waiters[0]?.since ?? 0,
    }));
    // While the store fails, no slot is granted, and the timer asks again.
    const grants = await this.slots
      .settle(this.model, this.limit, this.worker, demands)
      .catch((): number[] => []);
    for (const [index, [, use]] of uses.entries())
      for (const waiter of use.waiters.splice(0, grants[index] ?? 0)) waiter.admit();
  }
}

export class ModelQueues {
  private readonly queues = new Map<string, ModelQueue>();

  constructor(private readonly slots: ModelSlotStore) {}

  /** Runs one request within the model's `maxConcurrent`. */
  withSlot<T>(
    { model, baseUrl = "", maxConcurrent }: ModelSettings,
    run: string,
    signal: AbortSignal,
    request: () => Promise<T>,
  ): Promise<T> {
    if (!maxConcurrent) return request();
    const name = `${model} ${baseUrl}`;
    const key = `${maxConcurrent} ${name}`;
    const queue = this.queues.get(key) ?? new ModelQueue(this.slots, name, maxConcurrent);
    this.queues.set(key, queue);
    return queue.withSlot(run, signal, request);
  }
}
