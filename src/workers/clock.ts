import type { Store } from "../store/store.js";
import { measureRun } from "./telemetry.js";

export const TICK_MS = 1000;
const LONGEST_TICK_MS = 5 * TICK_MS;

/** Counts the hours of each run that is at work. */
export class RunClock {
  private readonly latestCall = new Map<string, { number: number; at: number }>();

  constructor(private readonly store: Store) {}

  /** Returns whether any run is at work or keeping watch. */
  async tick(): Promise<boolean> {
    const { runs, waits } = this.store;
    let active = false;
    const ids = await runs.active();
    for (const id of this.latestCall.keys()) if (!ids.includes(id)) this.latestCall.delete(id);
    for (const id of ids) {
      const state = await runs.state(id);
      measureRun(id, state);
      const { pause, spent, progress } = state;
      if (pause) continue;
      active = true;
      if (progress.phase === "watching") continue;
      const known = this.latestCall.get(id);
      const latest =
        known?.number === spent.modelCalls ? known : { number: spent.modelCalls, at: Date.now() };
      this.latestCall.set(id, latest);
      // Under a rate limit some episode is always waiting, while the others go on spending.
      const wait = await waits.longest(id);
      const stalled = wait !== undefined && latest.at < wait.since + LONGEST_TICK_MS;
      await runs.tick(id, stalled ? 0 : LONGEST_TICK_MS);
    }
    return active;
  }
}
