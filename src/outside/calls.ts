import type { Ending } from "../domain/episode.js";
import { seedFrom } from "../domain/hash.js";
import type { Entry } from "../domain/journal.js";
import { NO_USAGE } from "../domain/messages.js";
import { FILES_HEADER, REPORT_HEADER } from "../executors/places.js";
import type { ForeignRequest, Forwarded, Forwarder } from "../models/forwarder.js";
import type { Json } from "../models/json.js";
import { ModelError, refusalOf } from "../models/model.js";
import type { Call, Timed } from "../models/retry.js";
import type { Charge } from "../store/ledger.js";
import { Clock } from "./clock.js";
import type { StepReader } from "./steps.js";

export type CallOptions = {
  forwarder: Forwarder;
  /** Passes the run's gate and waits through outages. It throws to pause the episode. */
  pay(call: Call<Forwarded>, request: ForeignRequest): Promise<Timed<Forwarded>>;
  record(entries: readonly Entry[], charge?: Charge): Promise<void>;
  seedKey: string;
  limits: { maxTurns: number; timeoutSeconds: number; maxTokens?: number };
};

/** The program did not wait out an outage, so what it left says nothing about the harness. */
export class ImpatientAgentError extends Error {
  override readonly name = "ImpatientAgentError";
}

/** One episode's model calls: their limits, their cost and their record. */
export class Calls {
  turns = 0;
  /** The limit at which the program was stopped. */
  limit: Ending | undefined;
  /** Why the server or the model refused the latest call, if it did. */
  refusal: ModelError | undefined;
  readonly clock: Clock;
  private tokens = 0;
  private failure: { error: unknown } | undefined;
  private readonly stopper = new AbortController();

  constructor(
    private readonly options: CallOptions,
    private readonly steps: StepReader,
  ) {
    this.clock = new Clock(options.limits.timeoutSeconds, () => this.stopAt("time-limit"));
  }

  /** Aborts when the program must be ended. */
  get over(): AbortSignal {
    return this.stopper.signal;
  }

  /** No later call is answered, not even of a process that the program left behind. */
  end(): void {
    this.stopper.abort();
  }

  /** Throws what made the attempt void, such as a pause. */
  throwIfVoid(): void {
    if (this.failure) throw this.failure.error;
  }

  async answer(request: ForeignRequest, hungUp: () => boolean): Promise<Json> {
    try {
      if (!this.over.aborted) await this.noteSteps(request);
      if (this.turns >= this.options.limits.maxTurns) this.stopAt("turn-limit");
      if (this.tokens >= (this.options.limits.maxTokens ?? Infinity)) this.stopAt("token-limit");
      if (!this.over.aborted) return await this.buy(request, hungUp);
    } catch (error) {
      if (error === this.refusal) throw error;
      this.failure ??= { error };
      this.end();
    }
    throw new Error("The episode is over.");
  }

  private noteSteps({ wire, body, headers }: ForeignRequest): Promise<void> {
    const files = headers[FILES_HEADER]?.toString();
    const report = headers[REPORT_HEADER]?.toString();
    return this.options.record(this.steps.observe(wire.outputsIn(body), files, report));
  }

  private async buy(request: ForeignRequest, hungUp: () => boolean): Promise<Json> {
    const { forwarder, pay, record, seedKey } = this.options;
    const seed = seedFrom(seedKey, ++this.turns);
    let attempts = 0;
    const call: Call<Forwarded> = (signal) => {
      attempts += 1;
      return forwarder.send(request, seed, signal);
    };

    this.clock.stop();
    const outcome = await pay(call, request).catch((error: unknown) => {
      if (error instanceof ModelError) return error;
      throw error;
    });
    if (outcome instanceof ModelError) {
      if (outcome.kind === "overflow") {
        await record([{ kind: "model", seed, reply: null, usage: NO_USAGE, durationMs: 0 }]);
      }
      this.clock.start();
      this.refusal = outcome;
      throw outcome;
    }

    const { answer, reply, usage, usd, durationMs } = outcome;
    await record([{ kind: "model", seed, reply, usage, durationMs }], { usage, usd });
    this.tokens += usage.inputTokens + usage.outputTokens;
    if (attempts > 1 && hungUp()) {
      throw new ImpatientAgentError("the agent gave up on a call that an outage had held up");
    }
    // The program gets a refusal as it would from the provider, and may recover from it.
    this.refusal = refusalOf(reply);
    this.steps.expect(reply.toolCalls);
    this.clock.start(durationMs);
    return answer;
  }

  private stopAt(limit: Ending): void {
    if (!this.over.aborted) this.limit = limit;
    this.end();
  }
}
