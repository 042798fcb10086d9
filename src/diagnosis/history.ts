import { measuredEdits } from "../domain/measured-edits.js";
import type { Candidate, Round } from "../domain/run.js";
import { diffHarnesses } from "../harness/diff.js";
import type { TrainingView } from "../store/training-view.js";
import { type Evidence, once } from "./evidence.js";

const ROUNDS_SHOWN = 8;

/** What earlier rounds tried and what came of it. Validation tasks appear only as V1, V2, … */
export function historyEvidence(view: TrainingView, rounds: readonly Round[]): Evidence {
  const shown = rounds.slice(-ROUNDS_SHOWN);
  const history = [
    [
      "# Every edit whose effect was measured",
      ...rounds.flatMap(measuredEdits).map(({ line }) => line),
    ].join("\n- "),
    ...shown.map((round) => describeRound(round, rounds)),
  ].join("\n\n");
  const evidence: Evidence = new Map([
    ["evidence/history.md", async (): Promise<string> => history],
  ]);
  for (const { round, candidates } of shown) {
    for (const { number, proposal } of candidates) {
      const base = rounds.find((earlier) => earlier.round === proposal?.baseRound);
      if (!proposal || !base) continue;
      const diff = async (): Promise<string> =>
        diffHarnesses(await view.getHarness(base.harness), await view.getHarness(proposal.harness));
      evidence.set(`evidence/edits/round-${round}-candidate-${number}.diff`, once(diff));
    }
  }
  return evidence;
}

function describeRound(
  { round, validation, candidates, winner, discarded }: Round,
  rounds: readonly Round[],
): string {
  const lines = candidates.map((candidate) => describeCandidate(candidate, winner));
  if (discarded) return [`Round ${round}: nothing kept (${discarded})`, ...lines].join("\n");
  if (!validation)
    return [`Round ${round}${round === 0 ? ": the initial harness" : ""}`, ...lines].join("\n");

  const { passed, total, label, fixed, broken, unconfirmed, harnessErrors } = validation;
  const before = rounds.findLast((other) => other.round < round && other.validation)?.validation;
  const score = `Round ${round}: validation ${passed}/${total}`;
  if (!before) return `${score} (the initial harness)`;

  const aliases = (tasks: number[]): string => tasks.map((i) => `V${i + 1}`).join(", ") || "none";
  return [
    `${score}, was ${before.passed}/${total} (${label})`,
    `- fixed: ${aliases(fixed)}; broken: ${aliases(broken)}; flips that did not repeat: ${unconfirmed}`,
    `- episodes with errors in the harness's code: ${harnessErrors}`,
    ...lines,
  ].join("\n");
}

function describeCandidate(
  { number, proposal, screening, race }: Candidate,
  winner?: number,
): string {
  if (!proposal) return `- candidate ${number} proposed nothing new`;
  const screened = screening
    ? `, fixed ${screening.fixed} and broke ${screening.broken} in screening`
    : "";
  const fate = race?.fate ?? (number === winner ? "won" : "lost");
  return `- candidate ${number} (${fate}${screened}): ${proposal.edit.description}. ${proposal.summary.replace(/\s+/g, " ")}`;
}
