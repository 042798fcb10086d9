import type { Role } from "../agent/loop.js";
import type { Reply } from "../domain/messages.js";
import { type SeatCall, SKIP, seatCallSchema, seatKeys } from "../domain/seat.js";
import type { Study } from "./workbench.js";

/** Unwinds a candidate that has answered every call so far of the outside agent. */
export class CallAwaited extends Error {
  constructor(
    readonly turn: number,
    readonly brief: string,
  ) {
    super("The outside optimizer has yet to make this call.");
  }
}

/** Plays an outside agent's calls as the model's replies, so it meets the same seals and budgets. */
export async function outsideScript({ view, assignment }: Study): Promise<Role["script"]> {
  const calls: SeatCall[] = [];
  for (;;) {
    const call = await view.diagnosis(seatKeys.call(assignment, calls.length + 1), seatCallSchema);
    if (!call) break;
    calls.push(call);
  }
  return (turn, messages): Reply => {
    const skipped = calls.slice(0, turn).some(({ name }) => name === SKIP);
    const call = calls[turn - 1];
    if (skipped || call)
      return { content: "", toolCalls: call && !skipped ? [call] : [], truncated: false };
    const opening = messages.slice(0, 2).map(({ content }) => content);
    throw new CallAwaited(turn, opening.join("\n\n"));
  };
}
