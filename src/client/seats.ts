/** An outside agent's side of the optimizer's seat. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { diagnosisKeys } from "../domain/diagnosis.js";
import { InputError } from "../domain/errors.js";
import { conductSchema } from "../domain/optimizer-version.js";
import { purposes } from "../domain/purpose.js";
import { OUTSIDE_OPTIMIZER, seatCallSchema, seatKeys, seatSchema } from "../domain/seat.js";
import type { Store } from "../store/store.js";
import type { ClientContext } from "./context.js";
import { wake } from "./service.js";

const POLL_MS = 100;

export type Seat = { run: string; round: number; number: number; brief: string };

/** Which candidate is meant, and how long to wait for it. Without a number, the first open one. */
export type SeatOptions = { candidate?: number | undefined; seconds: number };

/** The first open seat, once there is one. Nothing, if the time passes or the run ends first. */
export async function awaitSeat(
  context: ClientContext,
  run: string,
  { candidate, seconds }: SeatOptions,
): Promise<Seat | undefined> {
  const { store } = context;
  const { config } = await store.runs.spec(run);
  if (config.optimizer?.model !== OUTSIDE_OPTIMIZER) {
    throw new InputError(
      `Run ${run} has its own optimizer. Start one with \`optimizer: { model: mcp }\`.`,
    );
  }
  if (!(await store.runs.state(run)).concluded) await wake(context);
  const numbers = candidate
    ? [candidate]
    : Array.from({ length: config.candidates }, (_, at) => at + 1);
  return poll(store, run, seconds, async () => {
    const { round } = (await store.runs.state(run)).progress;
    for (const number of numbers) {
      if (await hasEnded(store, { run, round, number })) continue;
      const seat = await store.diagnoses.find(run, seatKeys.seat({ round, number }), seatSchema);
      return seat && { run, round, number, ...seat };
    }
    return undefined;
  });
}

/** Takes the seat's next turn. Gives nothing if the answer takes longer than `seconds`. */
export async function callAsOptimizer(
  { store }: ClientContext,
  seat: Seat,
  call: { name: string; args: Record<string, unknown> },
  seconds: number,
): Promise<string | undefined> {
  const id = randomUUID();
  const deadline = Date.now() + 1000 * seconds;
  const left = (): number => (deadline - Date.now()) / 1000;
  // Calls that are made side by side take their turns one after another.
  const turn = await poll(store, seat.run, seconds, async () => {
    if (await hasEnded(store, seat)) throw new InputError(`Candidate ${seat.number} has ended.`);
    const next = (await answersIn(store, seat)).length + 1;
    const key = seatKeys.call(seat, next);
    const taken = await store.diagnoses.ensure(seat.run, key, seatCallSchema, async () => ({
      id,
      ...call,
    }));
    return taken.id === id ? next : undefined;
  });
  if (turn === undefined)
    throw new InputError("An earlier call is still running, so this one was not made.");
  return answerTo(store, seat, turn, left());
}

/** The answer to the seat's latest call, for a probe that outlasted its caller. */
export async function lastAnswer(
  { store }: ClientContext,
  seat: Seat,
  seconds: number,
): Promise<string | undefined> {
  const answered = (await answersIn(store, seat)).length;
  const pending = await store.diagnoses.find(
    seat.run,
    seatKeys.call(seat, answered + 1),
    seatCallSchema,
  );
  if (!pending && answered === 0)
    throw new InputError(`Candidate ${seat.number} has made no call.`);
  return answerTo(store, seat, answered + (pending ? 1 : 0), seconds);
}

function answerTo(
  store: Store,
  seat: Seat,
  turn: number,
  seconds: number,
): Promise<string | undefined> {
  return poll(store, seat.run, seconds, async () => {
    const ended = await hasEnded(store, seat);
    const answer = (await answersIn(store, seat))[turn - 1];
    // So that the caller's next look does not find this seat still open.
    if (answer === "Proposed." && !ended) return undefined;
    return answer ?? (ended ? `Candidate ${seat.number} has ended.` : undefined);
  });
}

async function answersIn({ episodes }: Store, { run, round, number }: Seat): Promise<string[]> {
  const [held] = await episodes.list(run, purposes.candidate(round, number));
  const journal = held ? await episodes.journal(held) : [];
  return journal.flatMap((entry) => (entry.kind === "tool" ? entry.output : []));
}

async function hasEnded(
  store: Store,
  { run, round, number }: Omit<Seat, "brief">,
): Promise<boolean> {
  const key = diagnosisKeys.conduct(round, number);
  return (await store.diagnoses.find(run, key, conductSchema)) !== undefined;
}

async function poll<T>(
  store: Store,
  run: string,
  seconds: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = Date.now() + 1000 * seconds;
  while (!(await store.runs.state(run)).concluded) {
    const found = await look();
    if (found !== undefined || Date.now() >= deadline) return found;
    await sleep(POLL_MS);
  }
  return undefined;
}
