import { purposes } from "../domain/purpose.js";
import type { Candidate, Round } from "../domain/run.js";
import { diffHarnesses } from "../harness/diff.js";
import type { TrainingView } from "../store/training-view.js";
import { type Evidence, once } from "./evidence.js";

const ROUNDS_SHOWN = 8;

/** What earlier rounds tried and what came of it. Validation tasks appear only as V1, V2, … */
export function historyEvidence(view: TrainingView, rounds: readonly Round[]): Evidence {
  const shown = rounds.slice(-ROUNDS_SHOWN);
  const evidence: Evidence = new Map();
  const history = async (): Promise<string> =>
    (await Promise.all(shown.map((round) => describeRound(view, round, rounds)))).join("\n\n");
  evidence.set("evidence/history.md", once(history));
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

async function describeRound(
  view: TrainingView,
  { round, validation, candidates, winner, discarded }: Round,
  rounds: readonly Round[],
): Promise<string> {
  const lines = candidates.map((candidate) => describeCandidate(candidate, winner));
  if (!validation) return [`Round ${round}: nothing kept (${discarded})`, ...lines].join("\n");

  const { passed, total, label, fixed, broken, unconfirmed, harnessErrors } = validation;
  const before = rounds.findLast((other) => other.round < round && other.validation)?.validation;
  const score = `Round ${round}: validation ${passed}/${total}`;
  if (!before) return `${score} (the initial harness)`;

  const aliases = (tasks: number[]): string => tasks.map((i) => `V${i + 1}`).join(", ") || "none";
  const predicted = candidates.find(({ number }) => number === winner)?.proposal?.expectedFixes;
  const nextSweep = await view.episodes(purposes.train(round + 1));
  const cameTrue = nextSweep.filter((e) => e.outcome === "pass" && predicted?.includes(e.position));
  return [
    `${score}, was ${before.passed}/${total} (${label})`,
    `- fixed: ${aliases(fixed)}; broken: ${aliases(broken)}; flips that did not repeat: ${unconfirmed}`,
    `- episodes with errors in the harness's code: ${harnessErrors}`,
    `- predicted fixes that passed in the next training sweep: ${cameTrue.length} of ${predicted?.length}`,
    ...lines,
  ].join("\n");
}

function describeCandidate({ number, proposal, screening }: Candidate, winner?: number): string {
  if (!proposal) return `- candidate ${number} proposed nothing new`;
  const screened = screening
    ? `, fixed ${screening.fixed} and broke ${screening.broken} in screening`
    : "";
  const fate = number === winner ? "won" : "lost";
  return `- candidate ${number} (${fate}${screened}): ${proposal.summary.replace(/\s+/g, " ")}`;
}
