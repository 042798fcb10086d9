import { setTimeout as sleep } from "node:timers/promises";
import { awakeMs } from "../system/awake-clock.js";
import { type Completion, type Cost, type Model, ModelError, type ModelRequest } from "./model.js";

export const PROBE_PROMPT = "Are you there? Answer in one word.";
const PROBE: ModelRequest = {
  messages: [{ role: "user", content: PROBE_PROMPT }],
  tools: [],
  seed: 0,
};
const TRANSIENT_RETRIES = 3;
/** Tries of one request that may each have been billed, whatever their errors say of an outage. */
const BILLED_TRIES = 8;

export type Delays = {
  /** The first wait. Each later one is twice as long, up to `longestMs`. */
  firstMs: number;
  longestMs: number;
  longestRetryAfterMs: number;
  /** How often `beforeAttempt` runs during a wait. */
  checkEveryMs: number;
};
const DELAYS: Delays = {
  firstMs: 250,
  longestMs: 5000,
  longestRetryAfterMs: 180_000,
  checkEveryMs: 500,
};

export type RetryOptions = {
  signal?: AbortSignal;
  /** Runs before every request, and often during a wait. What it throws ends the call. */
  beforeAttempt: () => Promise<void>;
  /** May hold a request back. The wait is no part of its duration. */
  inTurn?: <T extends Completion | ModelError>(request: () => Promise<T>) => Promise<T>;
  /** Gets the reason when waiting starts or the reason changes, and null when waiting ends. */
  onWait: (reason: string | null) => Promise<void>;
  /** Gets the cost of what the caller never sees: probes, and failed requests that may be billed. */
  onCost: (cost: Cost) => Promise<void>;
  delays?: Partial<Delays>;
};

export type Timed<Result> = Result & { durationMs: number };

/** Asks once. Throws `ModelError`, or the signal's reason once it aborts. */
export type Call<Result> = (signal?: AbortSignal) => Promise<Result>;

/**
 * Waits out an outage of any length. A request that keeps failing is given up only when the server
 * answers a trivial one, which shows that the fault lies with the request. While failures may be
 * billed, only the trivial one is sent.
 */
export async function callWithRetries<Result extends Completion>(
  model: Model,
  call: Call<Result>,
  options: RetryOptions,
): Promise<Timed<Result>> {
  const backoff = new Backoff(options);
  let transientFailures = 0;
  let billedTries = 0;
  let serverIsUp = false;
  try {
    for (;;) {
      const outcome = await attempt(call, options);
      if (!(outcome instanceof ModelError)) return outcome;
      const transient = outcome.kind === "transient";
      const billed = outcome.details.cost !== undefined;
      if (!canPass(outcome) || (transient && serverIsUp)) throw outcome;
      if (billed && ++billedTries >= BILLED_TRIES) throw outcome;
      const isSuspect = (transient || billed) && ++transientFailures > TRANSIENT_RETRIES;
      serverIsUp = isSuspect && (await answersProbe(model, options));
      while (isSuspect && billed && !serverIsUp) {
        await backoff.wait(outcome);
        serverIsUp = await answersProbe(model, options);
      }
      if (!(serverIsUp && transient)) await backoff.wait(outcome);
    }
  } finally {
    await backoff.end();
  }
}

/** Whether the same request may succeed later. */
export function canPass({ kind }: ModelError): boolean {
  return kind === "unavailable" || kind === "transient";
}

async function attempt<Result extends Completion>(
  call: Call<Result>,
  options: RetryOptions,
): Promise<Timed<Result> | ModelError> {
  const request = (): Promise<Timed<Result> | ModelError> => send(call, options);
  const outcome = await (options.inTurn ? options.inTurn(request) : request());
  if (outcome instanceof ModelError && outcome.details.cost)
    await options.onCost(outcome.details.cost);
  const { checkCost } = outcome instanceof ModelError ? outcome.details : outcome;
  // A charge that cannot be stored must not lose a reply that was paid for.
  if (checkCost) await options.onCost(checkCost).catch(() => {});
  return outcome;
}

async function send<Result extends Completion>(
  call: Call<Result>,
  { signal, beforeAttempt }: RetryOptions,
): Promise<Timed<Result> | ModelError> {
  signal?.throwIfAborted();
  await beforeAttempt();
  const start = awakeMs();
  try {
    const completion = await call(signal);
    return { ...completion, durationMs: Math.round(awakeMs() - start) };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return error;
  }
}

async function answersProbe(model: Model, options: RetryOptions): Promise<boolean> {
  const outcome = await attempt((signal) => model.complete(PROBE, signal), options);
  if (outcome instanceof ModelError) {
    if (outcome.kind === "configuration") throw outcome;
    // A refusal is an answer too, and no wait would change it.
    return !canPass(outcome);
  }
  const { usage, usd } = outcome;
  await options.onCost({ usage, usd });
  return true;
}

class Backoff {
  private readonly delays: Delays;
  private waits = 0;
  private reason: string | undefined;

  constructor(private readonly options: RetryOptions) {
    this.delays = { ...DELAYS, ...options.delays };
  }

  async wait(error: ModelError): Promise<void> {
    const { signal, beforeAttempt, onWait } = this.options;
    if (error.message !== this.reason) {
      this.reason = error.message;
      await onWait(error.message);
    }
    const { checkEveryMs } = this.delays;
    for (let left = this.nextDelay(error); left > 0; left -= checkEveryMs) {
      // `sleep` would throw an error of its own, not the signal's reason.
      await sleep(Math.min(left, checkEveryMs), undefined, { signal }).catch(() =>
        signal?.throwIfAborted(),
      );
      if (left > checkEveryMs) await beforeAttempt();
    }
  }

  async end(): Promise<void> {
    // Failing to withdraw a notice must not lose a reply that was paid for, or hide another error.
    if (this.reason !== undefined) await this.options.onWait(null).catch(() => {});
  }

  private nextDelay({ details: { retryAfterMs = 0 } }: ModelError): number {
    const { firstMs, longestMs, longestRetryAfterMs } = this.delays;
    const ceiling = Math.min(longestMs, firstMs * 2 ** this.waits++);
    const jittered = ceiling * (0.5 + Math.random() / 2);
    return Math.max(jittered, Math.min(retryAfterMs, longestRetryAfterMs));
  }
}
