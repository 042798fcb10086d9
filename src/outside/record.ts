import type { Entry } from "../domain/journal.js";
import { parseJson } from "../models/json.js";
import type { Claim } from "../store/episodes.js";
import { CannotGoOnError } from "./errors.js";
import { progressSchema, whyLost } from "./progress.js";
import type { SessionOptions } from "./session.js";

/** Lets a session go on where an episode's record ends. Throws if it cannot. */
export async function openRecord(
  claim: Claim,
  journal: readonly Entry[],
): Promise<Pick<SessionOptions, "record" | "keeping">> {
  const hasBegun = journal.some(({ kind }) => kind !== "restart");
  const bookmark = hasBegun ? await claim.checkpoints.bookmark() : undefined;
  const progress = progressSchema.safeParse(parseJson(bookmark ?? "")).data;
  const lost = progress ? whyLost(progress.standing) : "its program's memory was not kept";
  if (hasBegun && lost) throw new CannotGoOnError(lost);

  let sequence = journal.length;
  let hasGap = false;
  return {
    keeping: { pieces: claim.checkpoints, journal, progress },
    async record(entries, charge, reached): Promise<void> {
      // What follows entries that were not stored would misplace the agent. Its cost still counts.
      if (hasGap) return claim.append(sequence, [], charge);
      hasGap = true;
      await claim.append(sequence, entries, charge, reached && JSON.stringify(reached));
      hasGap = false;
      sequence += entries.length;
    },
  };
}
