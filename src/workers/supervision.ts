import { CancelledFailure, type Context } from "@temporalio/activity";
import type { ActivityInterceptors } from "@temporalio/worker";
import { z } from "zod";
import { messageOf } from "../domain/errors.js";
import { SupersededError } from "../store/episodes.js";
import { isDiskFull } from "../store/errors.js";
import type { Store } from "../store/store.js";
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

function noteFailure(store: Store, run: string, error: unknown, since: number): Promise<void> {
  const cause = messageOf(error);
  return isDiskFull(error)
    ? store.runs.pause(run, { by: "configuration", reason: `a disk is full: ${cause}` })
    : store.waits.renew(run, "retry", { reason: `a step that keeps failing: ${cause}`, since });
}

/** Heartbeats for every activity, and shows in `status` why one keeps being retried. */
export function superviseActivity(context: Context, store: Store): ActivityInterceptors {
  return {
    inbound: {
      async execute(input, next): Promise<unknown> {
        const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
        const began = Date.now();
        try {
          const result = await next(input);
          const { activityType, attempt } = context.info;
          const run = runArgumentSchema.safeParse(input.args[0]).data;
          log.debug({ run, activityType, attempt, durationMs: Date.now() - began }, "Step done");
          return result;
        } catch (error) {
          // Whatever the abort surfaced as, Temporal must see the cancellation itself.
          context.cancellationSignal.throwIfAborted();
          if (!(error instanceof SupersededError || error instanceof CancelledFailure)) {
            const run = runArgumentSchema.parse(input.args[0]);
            // A store that cannot take the notice must not hide the error from the log.
            await noteFailure(store, run, error, context.info.scheduledTimestampMs).catch(() => {});
          }
          throw error;
        } finally {
          clearInterval(heartbeat);
        }
      },
    },
  };
}
