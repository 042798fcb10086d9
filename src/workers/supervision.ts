import { setTimeout as sleep } from "node:timers/promises";
import { ApplicationFailure, CancelledFailure, type Context } from "@temporalio/activity";
import type { ActivityInterceptors } from "@temporalio/worker";
import { z } from "zod";
import { beginOrTakeOver } from "../activities/handover.js";
import { messageOf } from "../domain/errors.js";
import { SupersededError } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import { TICK_MS } from "./clock.js";
import { MAX_FAILURES, sortFailure } from "./failures.js";
import { log } from "./telemetry.js";

export const HEARTBEAT_MS = 1000;

/** Every activity's first argument is its run's id, or holds it. */
const runArgumentSchema = z.union([
  z.string(),
  z.object({ run: z.string() }).transform(({ run }) => run),
  z
    .object({ assignment: z.object({ run: z.string() }) })
    .transform(({ assignment }) => assignment.run),
]);

/** Shows why a step is being retried, or stops its run. Returns the error for Temporal. */
async function answerFailure(
  { runs, waits }: Store,
  { activityType, scheduledTimestampMs: since }: Context["info"],
  { run, error, failures }: { run: string; error: unknown; failures: number },
): Promise<unknown> {
  const cause = messageOf(error);
  const kind = sortFailure(error);
  const reason = `the step ${activityType} failed ${failures} times: ${cause}`;
  // A store that cannot take the notice must not hide the error from the log.
  const ignore = (): void => {};
  if (kind === "full disk") {
    const pause = (): Promise<unknown> =>
      runs.pause(run, { by: "configuration", reason: `a disk is full: ${cause}` });
    // The ballast makes room by the next tick. Temporal, on the same disk, may be unable to retry.
    await pause().catch(() =>
      sleep(2 * TICK_MS)
        .then(pause)
        .catch(ignore),
    );
  } else if (kind === "outage" || failures < MAX_FAILURES) {
    const wait = { reason: `a step that keeps failing: ${cause}`, since };
    await waits.renew(run, "retry", wait).catch(ignore);
  } else if (kind === "machine") {
    await runs.pause(run, { by: "configuration", reason }).catch(ignore);
  } else {
    // At once, since the workflow first waits for its other steps, which would go on spending.
    await runs.conclude(run, { state: "failed", error: reason }).catch(ignore);
    return ApplicationFailure.nonRetryable(reason);
  }
  return error;
}

/** Heartbeats for every activity, and sees that one which keeps failing is not retried for ever. */
export function superviseActivity(context: Context, store: Store): ActivityInterceptors {
  return {
    inbound: {
      async execute(input, next): Promise<unknown> {
        // Temporal's own count of attempts includes crashes, so this one rides on the heartbeats.
        let failures = z.number().catch(0).parse(context.info.heartbeatDetails);
        const heartbeat = setInterval(() => context.heartbeat(failures), HEARTBEAT_MS);
        const began = Date.now();
        try {
          const result = await beginOrTakeOver(context, () => next(input));
          const { activityType, attempt } = context.info;
          const run = runArgumentSchema.safeParse(input.args[0]).data;
          log.debug({ run, activityType, attempt, durationMs: Date.now() - began }, "Step done");
          return result;
        } catch (error) {
          // Whatever the abort surfaced as, Temporal must see the cancellation itself.
          context.cancellationSignal.throwIfAborted();
          if (error instanceof SupersededError || error instanceof CancelledFailure) throw error;
          if (["machine", "bug"].includes(sortFailure(error))) context.heartbeat(++failures);
          const run = runArgumentSchema.parse(input.args[0]);
          throw await answerFailure(store, context.info, { run, error, failures });
        } finally {
          clearInterval(heartbeat);
        }
      },
    },
  };
}
