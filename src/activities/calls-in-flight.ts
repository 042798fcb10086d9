import { EventEmitter, once } from "node:events";
import type { Budget } from "../domain/config.js";
import { NO_USAGE } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import type { Spend } from "../domain/run.js";
import { defaultOutputLimit } from "../models/limits.js";
import { type Completion, ModelError } from "../models/model.js";
import { costOf } from "../models/prices.js";
import { type Amount, METERED_UNITS, type MeteredUnit } from "../search/budget.js";

/** A call that is alone may pass the budget by this share, so that the whole budget can be spent. */
const LEEWAY = 0.05;
/** The least that is reserved for a reply, where the limit allows one so long. */
const LEAST_REPLY_TOKENS = 2000;
/** Until a role's model has answered, nothing shows how its server counts a prompt. */
const UNSEEN_INPUT_TOKENS = 100_000;
const UNKNOWN_OUTPUT_LIMIT = 64_000;

/** `inputTokens` is an estimate from the request's length. */
export type PlannedCall = { role: string; settings: ModelSettings; inputTokens: number };

/** `kept` is set aside for the final test. */
export type Funds = { budget: Budget; spent: Spend; kept: Amount };

/** The largest so far: by how much a prompt exceeded its estimate, and a reply. */
type Seen = { extraInput: number; output: number };

/** The call would pass a budget even with no other in flight. */
export class UnaffordableError extends Error {
  constructor(
    readonly unit: MeteredUnit,
    readonly needed: number,
  ) {
    super(`the next call needs about ${needed} ${unit}`);
  }
}

/**
 * Reserves one worker's calls for a run against its budget. Reserving each call's whole output limit
 * would make a small budget crawl, so a role's own calls so far say what its next may take.
 */
export class CallsInFlight {
  private readonly reserved = new Set<Amount>();
  private readonly seen = new Map<string, Seen>();
  private readonly events = new EventEmitter().setMaxListeners(0);
  /** Ahead of the store between a reply's arrival and its charge. */
  private readonly spent: Amount = { tokens: 0, usd: 0 };

  /** Sends a request once the budget has room for it. `readFunds` may throw to end the wait. */
  async send<T extends Completion | ModelError>(
    call: PlannedCall,
    readFunds: () => Promise<Funds>,
    signal: AbortSignal,
    request: () => Promise<T>,
  ): Promise<T> {
    let reservation = this.reserve(call, await readFunds());
    while (!reservation) {
      await once(this.events, "landed", { signal }).catch(() => signal.throwIfAborted());
      reservation = this.reserve(call, await readFunds());
    }
    try {
      const outcome = await request();
      this.count(call, outcome);
      return outcome;
    } finally {
      this.reserved.delete(reservation);
      this.events.emit("landed");
    }
  }

  /** Nothing, if the call must wait for another to land. */
  private reserve(call: PlannedCall, { budget, spent, kept }: Funds): Amount | undefined {
    const { likely, most } = this.forecast(call, budget);
    for (const unit of METERED_UNITS) {
      this.spent[unit] = Math.max(this.spent[unit], spent[unit] ?? 0);
      const limit = budget[unit] ?? Infinity;
      const left = limit - kept[unit] - this.spent[unit];
      const inFlight = [...this.reserved].reduce((sum, amount) => sum + amount[unit], 0);
      if (this.reserved.size > 0 && inFlight + most[unit] > left) return undefined;
      if (left <= 0 || likely[unit] > left + LEEWAY * limit)
        throw new UnaffordableError(unit, likely[unit]);
    }
    this.reserved.add(most);
    return most;
  }

  private forecast(call: PlannedCall, budget: Budget): { likely: Amount; most: Amount } {
    const { role, settings } = call;
    const amount = (extraInput: number, outputTokens: number): Amount => {
      const inputTokens = call.inputTokens + extraInput;
      // A cache may have lapsed, so none is counted on.
      const usd = budget.usd && costOf(settings, { ...NO_USAGE, inputTokens, outputTokens });
      return { tokens: inputTokens + outputTokens, usd: usd ?? 0 };
    };
    const limit = settings.maxOutputTokens ?? defaultOutputLimit(settings) ?? UNKNOWN_OUTPUT_LIMIT;
    const seen = this.seen.get(role);
    if (!seen) return { likely: amount(0, 0), most: amount(UNSEEN_INPUT_TOKENS, limit) };
    const longest = Math.min(limit, Math.max(LEAST_REPLY_TOKENS, 2 * seen.output));
    return {
      likely: amount(seen.extraInput, seen.output),
      most: amount(seen.extraInput, Math.max(seen.output, longest)),
    };
  }

  private count({ role, inputTokens }: PlannedCall, outcome: Completion | ModelError): void {
    const cost = outcome instanceof ModelError ? outcome.details.cost : outcome;
    if (!cost) return;
    const { usage, usd } = cost;
    this.spent.tokens += usage.inputTokens + usage.outputTokens;
    this.spent.usd += usd ?? 0;
    if (outcome instanceof ModelError) return;
    const { extraInput = 0, output = 0 } = this.seen.get(role) ?? {};
    this.seen.set(role, {
      extraInput: Math.max(extraInput, usage.inputTokens - inputTokens),
      output: Math.max(output, usage.outputTokens),
    });
  }
}
