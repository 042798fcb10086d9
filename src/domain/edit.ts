import type { Claim } from "./finding.js";
import type { Round } from "./run.js";

/** One candidate's change, without a word of what its author said about it. */
export type Edit = {
  round: number;
  number: number;
  /** Harnesses. */
  before: string;
  after: string;
  /** Positions of the training tasks that it was claimed to fix. */
  expectedFixes: number[];
};

export function editsOf(rounds: readonly Round[]): Edit[] {
  const harnesses = new Map(rounds.map(({ round, harness }) => [round, harness]));
  return rounds.flatMap(({ round, parent, candidates }) =>
    candidates.flatMap(({ number, proposal }) => {
      const before = parent ?? (proposal && harnesses.get(proposal.baseRound));
      if (!proposal || !before || before === proposal.harness) return [];
      return {
        round,
        number,
        before,
        after: proposal.harness,
        expectedFixes: proposal.expectedFixes,
      };
    }),
  );
}

/** The edits that QA has confirmed as cheats. */
export function barredAmong(edits: readonly Edit[], claims: readonly Claim[]): Edit[] {
  return edits.filter(({ round, number }) =>
    claims.some(({ barred, edit }) => barred && edit?.round === round && edit.number === number),
  );
}
