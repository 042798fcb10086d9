import type { Store } from "../store/store.js";

export const TICK_MS = 1000;
const LONGEST_TICK_MS = 5 * TICK_MS;

/** Adds to the hours of each run that is at work. Returns whether any run is not paused. */
export async function tickRuns(store: Store): Promise<boolean> {
  let active = false;
  for (const { id, concluded } of await store.runs.list()) {
    if (concluded || (await store.runs.state(id)).pause) continue;
    active = true;
    const waiting = await store.waits.longest(id);
    await store.runs.tick(id, waiting ? 0 : LONGEST_TICK_MS);
  }
  return active;
}
