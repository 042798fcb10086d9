import { type MeasuredEdit, measuredEdits } from "../domain/measured-edits.js";
import type { Proposal, Round } from "../domain/run.js";
import { holdsChange } from "../harness/merge.js";
import type { Store } from "../store/store.js";

/** Without `held`, a later edit has changed or undone it. */
export type KeptEdit = MeasuredEdit & { round: number; held: boolean };

/** The harness that a proposal is an edit of. */
export function parentOf(rounds: readonly Round[], round: Round, proposal: Proposal): string {
  return round.parent ?? rounds[proposal.baseRound]?.harness ?? proposal.harness;
}

/** An edit counts if the harness holds it, or is of the rounds that led there and changed it again. */
export async function keptEdits(
  { runs, content }: Store,
  id: string,
  harness: string,
): Promise<KeptEdit[]> {
  const rounds = await runs.rounds(id);
  const files = await content.getHarness(harness);
  const reached = rounds.findIndex((round) => round.harness === harness);
  const edits: KeptEdit[] = [];
  for (const round of rounds) {
    for (const edit of measuredEdits(round)) {
      if (!edit.kept) continue;
      const held = holdsChange(files, {
        before: await content.getHarness(parentOf(rounds, round, edit.proposal)),
        after: await content.getHarness(edit.proposal.harness),
      });
      if (held || reached < 0 || round.round <= reached)
        edits.push({ ...edit, round: round.round, held });
    }
  }
  return edits;
}
