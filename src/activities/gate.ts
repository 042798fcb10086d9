import { setTimeout as sleep } from "node:timers/promises";
import type { PaidModel } from "../agent/effects.js";
import type { Budget } from "../domain/config.js";
import type { Purpose } from "../domain/episode.js";
import { NO_USAGE } from "../domain/messages.js";
import type { ModelSettings } from "../domain/model-settings.js";
import { isFinalTest } from "../domain/purpose.js";
import type { Pause } from "../domain/run.js";
import { estimateInputTokens } from "../models/metering.js";
import { type Completion, ModelError } from "../models/model.js";
import { costOf } from "../models/prices.js";
import { type Call, callWithRetries, type Timed } from "../models/retry.js";
import { describeBudget, exhaustedUnit, type Reserve, reserveFor } from "../search/budget.js";
import type { Claim, EpisodeIdentity } from "../store/episodes.js";
import type { Role } from "../store/ledger.js";
import type { RunState } from "../store/runs.js";
import { WAIT_RENEWAL_MS } from "../store/waits.js";
import { diskShortage } from "../system/disk.js";
import { missingInstall } from "../system/paths.js";
import { type Funds, type PlannedCall, UnaffordableError } from "./calls-in-flight.js";
import type { RunContext } from "./run-context.js";

const RECHECK_MS = 500;
const FIRST_RECHECK_MS = 20;

/** Unwinds an episode when its run is paused. The activity then returns `paused`. */
export class PausedError extends Error {
  override readonly name = "PausedError";
}

type WorkIdentity = { id: string; purpose: Purpose };

/** Stands between one piece of work and everything that costs money. */
export class Gate {
  private wait: { since: number; renewal: NodeJS.Timeout } | undefined;

  constructor(
    private readonly run: RunContext,
    private readonly identity: WorkIdentity,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws `PausedError` if the run is paused, and pauses it at a budget or a full disk. */
  async pass(): Promise<RunState> {
    this.signal.throwIfAborted();
    const state = await this.run.store.runs.state(this.run.id);
    if (state.pause || state.concluded) throw new PausedError();
    await this.checkMachine();
    const unit = exhaustedUnit(state.budget, state.spent, this.reserve(state));
    if (unit) await this.pauseAtBudget(unit, state);
    return state;
  }

  /** Pauses the run for a fault of this machine that any work would meet. */
  async checkMachine(): Promise<void> {
    const reason = diskShortage(this.run.dependencies.home) ?? missingInstall();
    if (reason) await this.pause({ by: "configuration", reason });
  }

  async awaitVariables(): Promise<void> {
    while (!this.run.variables) {
      const names = this.run.spec.variables.join(", ");
      const remedy = this.run.store.isShared
        ? "set it for each worker, and name it in PAWL_KEYS"
        : "run `pawl up` in a shell that has it";
      await this.waitFor(`${names}, which Pawl never stores: ${remedy}`);
    }
    await this.reportWait(null);
  }

  async claim(episode: EpisodeIdentity): Promise<Claim> {
    const state = await this.pass();
    const limit = (state.budget.episodes ?? Infinity) - this.reserve(state).episodes;
    const claim = await this.run.store.episodes.claim(episode, limit);
    if (claim) return claim;
    return this.pauseAtBudget("episodes", await this.run.store.runs.state(this.run.id));
  }

  paidModel(role: Role, settings: ModelSettings): PaidModel {
    return async (request): ReturnType<PaidModel> => {
      const model = await this.run.model(settings);
      return this.pay(
        role,
        settings,
        (signal) => model.complete(request, signal),
        estimateInputTokens(request),
      );
    };
  }

  /** Makes one call to a role's model, waiting through outages. The caller stores its charge. */
  async pay<Result extends Completion>(
    role: Role,
    settings: ModelSettings,
    call: Call<Result>,
    inputTokens: number,
  ): Promise<Timed<Result>> {
    const { run, signal } = this;
    const counted: Call<Result> = (stop) =>
      call(stop).catch(async (error: unknown) => {
        // A request that a cancellation or a shutdown cuts off may still be billed.
        const usage = { ...NO_USAGE, inputTokens };
        const charge = { usage, usd: costOf(settings, usage) };
        if (signal.aborted) await run.store.runs.charge(run.id, role, charge);
        throw error;
      });
    const result = await callWithRetries(await run.model(settings), counted, {
      signal,
      inTurn: (request) =>
        run.dependencies.models.withSlot(settings, run.id, signal, () =>
          this.withinBudget({ role, settings, inputTokens }, request),
        ),
      beforeAttempt: async () => void (await this.pass()),
      onWait: (reason) => this.reportWait(reason && `the ${role}'s model: ${reason}`),
      onCost: (charge) => run.store.runs.charge(run.id, role, charge),
    }).catch((error: unknown) => {
      if (!(error instanceof ModelError && error.kind === "configuration")) throw error;
      return this.pause({ by: "configuration", reason: `the ${role}'s model: ${error.message}` });
    });
    // A note that cannot be stored must not lose a reply that was paid for.
    if (result.servedBy) await run.served.note(role, result.servedBy).catch(() => {});
    return result;
  }

  /** Waits a moment for something outside the run, and lets `status` say so. */
  async waitFor(reason: string): Promise<void> {
    await this.reportWait(reason);
    await sleep(RECHECK_MS, undefined, { signal: this.signal });
    await this.pass();
  }

  async reportWait(reason: string | null): Promise<void> {
    const { waits } = this.run.store;
    const previous = this.wait;
    clearInterval(previous?.renewal);
    this.wait = undefined;
    if (reason === null) return previous && waits.end(this.run.id, this.identity.id);

    const since = previous?.since ?? Date.now();
    const renew = (): Promise<void> =>
      waits.renew(this.run.id, this.identity.id, { reason, since });
    // A renewal that fails only lets the notice lapse.
    this.wait = { since, renewal: setInterval(() => renew().catch(() => {}), WAIT_RENEWAL_MS) };
    await renew();
  }

  private async withinBudget<T extends Completion | ModelError>(
    call: PlannedCall,
    request: () => Promise<T>,
  ): Promise<T> {
    const readFunds = async (): Promise<Funds> => {
      const state = await this.pass();
      return { ...state, kept: this.reserve(state) };
    };
    try {
      return await this.run.callsInFlight.send(call, readFunds, this.signal, request);
    } catch (error) {
      if (!(error instanceof UnaffordableError)) throw error;
      return this.pauseAtBudget(error.unit, await this.pass(), error.needed);
    }
  }

  private pauseAtBudget(unit: keyof Budget, state: RunState, nextCall?: number): Promise<never> {
    const reason = describeBudget(unit, state.budget, state.spent, this.reserve(state), nextCall);
    return this.pause({ by: "budget", unit, reason });
  }

  private async pause(cause: Omit<Pause, "since">): Promise<never> {
    await this.run.store.runs.pause(this.run.id, cause);
    throw new PausedError();
  }

  private reserve({ spent, ledger }: RunState): Reserve {
    const executor = ledger.find(({ role }) => role === "executor");
    return reserveFor(reservedFrom(this.run, this.identity.purpose), spent, {
      tokens: executor ? executor.inputTokens + executor.outputTokens : 0,
      usd: executor?.usd ?? 0,
    });
  }
}

function reservedFrom(run: RunContext, purpose: Purpose): number {
  return isFinalTest(purpose) ? 0 : run.spec.reservedEpisodes;
}

/** Does paid work in one of the run's slots. A pause ends it with `paused`, and is no failure. */
export function throughGate<T>(
  run: RunContext,
  identity: WorkIdentity,
  signal: AbortSignal,
  work: (gate: Gate) => Promise<T>,
): Promise<T | "paused"> {
  return run.withSlot(async () => {
    const gate = new Gate(run, identity, signal);
    try {
      await gate.awaitVariables();
      return await work(gate);
    } catch (error) {
      if (error instanceof PausedError) return "paused";
      throw error;
    } finally {
      await gate.reportWait(null);
    }
  });
}

/** Waits, for however long and in no slot, for what only another run or the user can bring. */
export async function waitUntil(
  run: RunContext,
  reason: string,
  hasCome: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  // Much comes within a moment, and is then not worth a word in `status`.
  for (let delay = FIRST_RECHECK_MS; delay < RECHECK_MS / 2; delay *= 1.2) {
    if (await hasCome()) return;
    await sleep(delay, undefined, { signal });
  }
  const gate = new Gate(run, { id: reason, purpose: "" }, signal);
  await gate.reportWait(reason);
  try {
    while (!(await hasCome())) await sleep(RECHECK_MS, undefined, { signal });
  } finally {
    await gate.reportWait(null);
  }
}
