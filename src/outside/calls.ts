import pLimit from "p-limit";
import type { Ending } from "../domain/episode.js";
import { seedFrom } from "../domain/hash.js";
import { type Entry, tokensSpentIn } from "../domain/journal.js";
import { NO_USAGE } from "../domain/messages.js";
import { LONGEST_COMMAND_SECONDS } from "../executors/adapter.js";
import { FILES_HEADER, REPORT_HEADER } from "../executors/places.js";
import type { ForeignRequest, Forwarded, Forwarder } from "../models/forwarder.js";
import type { Json } from "../models/json.js";
import { ModelError, refusalOf } from "../models/model.js";
import type { Call, Timed } from "../models/retry.js";
import type { Charge } from "../store/ledger.js";
import { Clock } from "./clock.js";
import { ImpatientAgentError } from "./errors.js";
import type { Admitted, Keeper } from "./keeper.js";
import { MAIN } from "./progress.js";
import type { StepReader } from "./steps.js";

export type CallOptions = {
  forwarder: Forwarder;
  /** Passes the run's gate and waits through outages. It throws to pause the episode. */
  pay(call: Call<Forwarded>, request: ForeignRequest): Promise<Timed<Forwarded>>;
  record(entries: readonly Entry[], charge?: Charge): Promise<void>;
  seedKey: string;
  limits: { maxTurns: number; timeoutSeconds: number; maxTokens?: number };
};

/** One episode's model calls: their limits, their cost and their record. */
export class Calls {
  turns: number;
  /** The limit at which the program was stopped. */
  limit: Ending | undefined;
  /** Why the server or the model refused the latest call, if it did. */
  refusal: ModelError | undefined;
  /** For a program that can go on after an interruption, once it has a sandbox. */
  keeper: Keeper | undefined;
  readonly clock: Clock;
  private tokens: number;
  private failure: { error: unknown } | undefined;
  private readonly stopper = new AbortController();
  /** A subagent's request is noted while another waits for the model, so its step is not lost. */
  private readonly noting = pLimit(1);
  /** Calls go one at a time, so that none slips past a budget beside another. */
  private readonly buying = pLimit(1);

  constructor(
    private readonly options: CallOptions,
    private readonly steps: StepReader,
    earlier: { journal: readonly Entry[]; spentMs?: number | undefined } = { journal: [] },
  ) {
    const timeUp = (): void => this.stopAt("time-limit");
    const calls = earlier.journal.filter((entry) => entry.kind === "model");
    const reply = calls.at(-1)?.reply;
    this.clock = new Clock(options.limits.timeoutSeconds, timeUp, earlier.spentMs);
    this.turns = calls.length;
    this.tokens = tokensSpentIn(calls);
    this.refusal = reply ? refusalOf(reply) : undefined;
  }

  /** Aborts when the program must be ended. */
  get over(): AbortSignal {
    return this.stopper.signal;
  }

  /** No later call is answered, not even of a process that the program left behind. */
  end(): void {
    this.stopper.abort();
    this.clock.end();
  }

  /** Throws what made the attempt void, such as a pause. */
  throwIfVoid(): void {
    if (this.failure) throw this.failure.error;
  }

  async answer(request: ForeignRequest, hungUp: () => boolean): Promise<Json> {
    try {
      const answer = !this.over.aborted && (await this.serve(request, hungUp));
      if (answer && !this.over.aborted) return answer;
    } catch (error) {
      if (error === this.refusal) throw error;
      this.failure ??= { error };
      this.end();
    }
    throw new Error("The episode is over.");
  }

  private async serve(request: ForeignRequest, hungUp: () => boolean): Promise<Json | undefined> {
    const admitted = (await this.keeper?.admit(request)) ?? { request };
    if ("cues" in admitted) {
      if (this.keeper?.isTakingOver) this.clock.awaitStart(LONGEST_COMMAND_SECONDS * 1000);
      return admitted.cues;
    }
    return this.clock.without(async () => {
      const { repeated, thread } = admitted;
      if (!repeated) await this.noting(() => this.note(admitted));
      else if (thread?.name === MAIN) this.steps.rebase(this.keeper?.files);
      return repeated?.answer ?? this.buying(() => this.buy(admitted, hungUp));
    });
  }

  private async note(admitted: Admitted): Promise<void> {
    const { wire, body, headers } = admitted.request;
    const files = headers[FILES_HEADER]?.toString();
    const report = headers[REPORT_HEADER]?.toString();
    (await this.keeper?.prepareArrival(admitted))?.();
    await this.options.record(this.steps.observe(wire.outputsIn(body), files, report));
  }

  private async buy(admitted: Admitted, hungUp: () => boolean): Promise<Json | undefined> {
    const { forwarder, pay, record, seedKey, limits } = this.options;
    const { request } = admitted;
    if (this.clock.isUp) this.stopAt("time-limit");
    if (this.turns >= limits.maxTurns) this.stopAt("turn-limit");
    if (this.tokens >= (limits.maxTokens ?? Infinity)) this.stopAt("token-limit");
    if (this.over.aborted) return undefined;

    const seed = seedFrom(seedKey, ++this.turns);
    let attempts = 0;
    const call: Call<Forwarded> = (signal) => {
      attempts += 1;
      return forwarder.send(request, seed, signal);
    };
    const outcome = await pay(call, request).catch((error: unknown) => {
      if (error instanceof ModelError) return error;
      throw error;
    });
    if (outcome instanceof ModelError) {
      if (outcome.kind === "overflow") {
        await record([{ kind: "model", seed, reply: null, usage: NO_USAGE, durationMs: 0 }]);
      }
      this.refusal = outcome;
      throw outcome;
    }

    const { answer, reply, usage, usd, durationMs } = outcome;
    (await this.keeper?.prepareAnswer(admitted, answer, reply))?.();
    this.steps.expect(reply.toolCalls);
    this.clock.charge(durationMs);
    this.tokens += usage.inputTokens + usage.outputTokens;
    await record([{ kind: "model", seed, reply, usage, durationMs }], { usage, usd });
    if (attempts > 1 && hungUp()) {
      throw new ImpatientAgentError("the agent gave up on a call that an outage had held up");
    }
    // The program gets a refusal as it would from the provider, and may recover from it.
    this.refusal = refusalOf(reply);
    return this.keeper?.forProgram(answer, reply.toolCalls) ?? answer;
  }

  private stopAt(limit: Ending): void {
    if (!this.over.aborted) this.limit = limit;
    this.end();
  }
}
