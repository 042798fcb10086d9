import type { Proposal, Round } from "../domain/run.js";
import { describeEdit } from "../harness/edits.js";
import type { TrainingEpisode } from "../store/training-view.js";
import type { Draft } from "./draft.js";
import { studiedTasks } from "./studied.js";
import type { Verifier } from "./verify-tool.js";
import type { Study } from "./workbench.js";

const SUMMARY_CHARACTERS = 1000;

export type Workings = Study & { draft: Draft; verifier: Verifier | undefined };

export type Claims = {
  summary: string;
  expectedFixes: readonly string[];
  risks: readonly string[];
};

/** The draft as a proposal, or the reason why it cannot be one. */
export async function makeProposal(
  workings: Workings,
  { summary, expectedFixes, risks }: Claims,
): Promise<Proposal | string> {
  const { view, draft, verifier, training, rounds } = workings;
  const objection = await draft.objection();
  if (objection) return objection;

  const harness = await view.putHarness(draft.files);
  const edit = describeEdit(draft.parent, draft.files);
  const repeat = findRepeat(rounds, harness, edit.fingerprint);
  if (repeat) return repeat;

  const named = (ids: readonly string[], passing: boolean): TrainingEpisode[] =>
    [...new Set(ids)].flatMap(
      (id) => training.find((e) => e.taskId === id && (e.outcome === "pass") === passing) ?? [],
    );
  const expected = named(expectedFixes, false);
  const stillFailing = verifier?.tasksFound(harness, "still fails") ?? [];
  const refuted = expected.filter(({ position }) => stillFailing.includes(position));
  if (refuted.length > 0) {
    const ids = refuted.map(({ taskId }) => taskId).join(", ");
    return `verify showed that this draft does not fix ${ids}. Change the draft or the prediction.`;
  }
  return {
    harness,
    edit,
    summary: summary.slice(0, SUMMARY_CHARACTERS),
    expectedFixes: expected.map(({ position }) => position),
    risks: named(risks, true).map(({ position }) => position),
    verifiedFixes: verifier?.tasksFound(harness, "fixed") ?? [],
    studied: [...new Set([...studiedTasks(workings), ...expected.map(({ position }) => position)])],
    baseRound: draft.baseRound,
  };
}

/** An edit that helped, and only lost to a better one, may be tried again on top of the winner. */
function findRepeat(
  rounds: readonly Round[],
  harness: string,
  fingerprint: string,
): string | undefined {
  for (const { round, candidates, winner, validation } of rounds) {
    for (const { number, proposal, screening, race } of candidates) {
      if (proposal?.harness !== harness && proposal?.edit.fingerprint !== fingerprint) continue;
      if (race?.fate === "dropped") return `this edit was tried in round ${round}, and dropped.`;
      if (race && proposal.harness === harness)
        return `this edit is being tried, since round ${round}.`;
      if (!screening) continue;
      if (number === winner && validation?.label === "harmful")
        return `this edit was kept in round ${round}, and did harm.`;
      const helped = screening.fixed > screening.broken;
      if (number !== winner && (!helped || proposal.harness === harness)) {
        return `this edit was tried in round ${round}, and not kept.`;
      }
    }
  }
  return undefined;
}
