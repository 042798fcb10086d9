/**
 * Time in which this process ran. It stands still while the machine sleeps or the process is stopped,
 * so whatever limits or measures an agent's work uses it in place of Node's clock and timers.
 */

const LOOK_EVERY_MS = 250;
/** Between two looks, a process that is only busy lets no more than this pass. */
const LONGEST_STEP_MS = 1000;

let awake = 0;
let lastLook = performance.now();
setInterval(awakeMs, LOOK_EVERY_MS).unref();

/** Like `performance.now()`. Each stop, however long, adds at most a second. */
export function awakeMs(): number {
  const now = performance.now();
  awake += Math.min(now - lastLook, LONGEST_STEP_MS);
  lastLook = now;
  return awake;
}

/** Like `setTimeout`, for any length of time. Returns the function that cancels it. */
export function afterAwake(ms: number, action: () => void): () => void {
  const due = awakeMs() + ms;
  // Node's timers overflow at about 25 days.
  const wait = (left: number): NodeJS.Timeout => setTimeout(look, Math.min(left, 2 ** 31 - 1));
  const look = (): void => {
    const left = due - awakeMs();
    if (left > 0) timer = wait(left);
    else action();
  };
  let timer = wait(ms);
  return () => clearTimeout(timer);
}

/** Does work with a signal that aborts after this much time awake. */
export async function withinAwake<T>(
  ms: number,
  work: (timeUp: AbortSignal) => Promise<T>,
): Promise<T> {
  const timeUp = new AbortController();
  const cancel = afterAwake(ms, () => timeUp.abort());
  try {
    return await work(timeUp.signal);
  } finally {
    cancel();
  }
}
