import { CancelledFailure, type Context } from "@temporalio/activity";
import type { ActivityInterceptors } from "@temporalio/worker";
import { z } from "zod";
import { messageOf } from "../domain/errors.js";
import { SupersededError } from "../store/episodes.js";
import type { Store } from "../store/store.js";

export const HEARTBEAT_MS = 1000;

/** Every activity's first argument is its run's id, or holds it. */
const runArgumentSchema = z.union([
  z.string(),
  z.object({ run: z.string() }).transform(({ run }) => run),
]);

/** Heartbeats for every activity, and shows in `status` why one keeps being retried. */
export function superviseActivity(context: Context, store: Store): ActivityInterceptors {
  return {
    inbound: {
      async execute(input, next): Promise<unknown> {
        const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
        try {
          return await next(input);
        } catch (error) {
          // Whatever the abort surfaced as, Temporal must see the cancellation itself.
          context.cancellationSignal.throwIfAborted();
          if (!(error instanceof SupersededError || error instanceof CancelledFailure)) {
            const reason = `a step that keeps failing: ${messageOf(error)}`;
            const since = context.info.scheduledTimestampMs;
            await store.waits.renew(runArgumentSchema.parse(input.args[0]), "retry", {
              reason,
              since,
            });
          }
          throw error;
        } finally {
          clearInterval(heartbeat);
        }
      },
    },
  };
}
