import { setTimeout as sleep } from "node:timers/promises";

const SHORTEST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 1000;

/** Checks until the answer is truthy, less often as time passes. Gives nothing once aborted. */
export async function poll<T>(
  check: () => Promise<T | undefined | false> | T | undefined | false,
  signal: AbortSignal,
): Promise<T | undefined> {
  const started = performance.now();
  while (!signal.aborted) {
    const answer = await check();
    if (answer) return answer;
    const waited = performance.now() - started;
    await pause(Math.min(LONGEST_PAUSE_MS, SHORTEST_PAUSE_MS + waited / 20), signal);
  }
  return undefined;
}

/** Sleeps, and wakes early when aborted. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => undefined);
}
