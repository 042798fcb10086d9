/**
 * Temporal gives up an attempt whose heartbeats stop, as they do while the machine sleeps. Its work
 * is unharmed and may hold a paid call, so the next attempt on this worker takes it over.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { CancelledFailure, type Context } from "@temporalio/activity";
import { afterAwake } from "../system/awake-clock.js";

/**
 * A Temporal that has just woken may take half a minute to retry. Waiting is safe: work that went to
 * another worker ends at its next write, and work of an ended run at its next paid call.
 */
const PATIENCE_MS = 180_000;

type Work = {
  result: Promise<unknown>;
  stop: AbortController;
  /** Ends the attempt that holds the work, and leaves the work running. */
  release?: () => void;
};

const underWay = new Map<string, Work>();
/** Each stops work whose attempt was given up. */
const orphans = new Set<() => void>();
const signals = new AsyncLocalStorage<AbortSignal>();

/** In place of Temporal's own, which also aborts when an attempt is merely given up. */
export function cancellationSignal(): AbortSignal {
  const signal = signals.getStore();
  if (!signal) throw new Error("No activity is running.");
  return signal;
}

/** Begins an activity's work, or takes over what an earlier attempt began. */
export function beginOrTakeOver(attempt: Context, begin: () => Promise<unknown>): Promise<unknown> {
  const key = `${attempt.info.workflowExecution?.runId}/${attempt.info.activityId}`;
  const earlier = underWay.get(key);
  const work = earlier && !earlier.stop.signal.aborted ? earlier : start(key, begin);
  work.release?.();

  const { cancellationSignal: cancelled } = attempt;
  const stop = (): void => work.stop.abort(cancelled.reason);
  let cancelWait: (() => void) | undefined;
  const onCancelled = (): void => {
    const { notFound, timedOut } = attempt.cancellationDetails ?? {};
    if (notFound || timedOut) {
      orphans.add(stop);
      cancelWait = afterAwake(PATIENCE_MS, stop);
    } else stop();
  };
  if (cancelled.aborted) onCancelled();
  else cancelled.addEventListener("abort", onCancelled);

  return new Promise((resolve, reject) => {
    work.release = (): void => reject(new CancelledFailure("a later attempt took its work over"));
    work.result.then(resolve, reject);
  }).finally(() => {
    cancelled.removeEventListener("abort", onCancelled);
    orphans.delete(stop);
    cancelWait?.();
  });
}

/** For a worker that stops. Temporal cancels no attempt twice, and would wait for these. */
export function stopOrphanedWork(): void {
  for (const stop of orphans) stop();
}

function start(key: string, begin: () => Promise<unknown>): Work {
  const stop = new AbortController();
  const result = signals.run(stop.signal, begin).finally(() => {
    if (underWay.get(key) === work) underWay.delete(key);
  });
  const work: Work = { result, stop };
  underWay.set(key, work);
  return work;
}
