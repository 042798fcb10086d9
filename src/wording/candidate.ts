import type { Candidate, FateCause, Round } from "../client/index.js";
import { capital, plural } from "./format.js";

export type Standing = {
  fate: "kept" | "dropped" | "undecided" | "no proposal";
  reason: string;
  /** `basis` is as in "in 40 episodes". */
  effect?: { difference: number; interval: [number, number]; basis: string } | undefined;
};

const CAUSES: Record<FateCause, string> = {
  gains: "Its estimated gain outweighs its cost.",
  "carried along": "It shows no gain of its own, but the best harness that ran holds it.",
  cheats: "QA confirmed that it cheats, so no harness that holds it can be selected.",
  crashes: "Its code failed in most of its episodes.",
  harms: "It lowered the score.",
  "never helped": "It turned no failure into a pass, outside the tasks that its author studied.",
  "too small": "It showed no gain that is worth its cost.",
  "crowded out": "It looks useful, but the best harness that ran does not hold it.",
  repeats: "It made no new edit.",
};

function screened({ screening }: Candidate): string {
  return `fixed ${screening?.fixed} and broke ${screening?.broken}`;
}

export type EditName = { round: number; number: number };

/** Whether a candidate's edit was kept, why, and what it was measured to do. */
export function standingOf(
  round: Round,
  candidate: Candidate,
  cheats: readonly EditName[],
): Standing {
  const standing = standingInSearch(round, candidate);
  const isCheat = cheats.some(
    (edit) => edit.round === round.round && edit.number === candidate.number,
  );
  return isCheat ? { ...standing, fate: "dropped", reason: CAUSES.cheats } : standing;
}

function standingInSearch(round: Round, candidate: Candidate): Standing {
  const { number, proposal, failure, race, screening } = candidate;
  if (!proposal) return { fate: "no proposal", reason: `${capital(failure ?? "it gave up")}.` };
  if (race) {
    const { fate, cause, episodes } = race;
    const effect =
      episodes > 0 ? { ...race, basis: `in ${plural(episodes, "episode")}` } : undefined;
    const why = cause ? CAUSES[cause] : "The race decided so.";
    if (fate !== "undecided") return { fate, effect, reason: why };
    return { fate, effect, reason: effect ? `Not kept so far. ${why}` : "It has not raced yet." };
  }
  if (round.parent) return { fate: "undecided", reason: "Its race has not been read yet." };

  const { winner, edit, validation, discarded, candidates } = round;
  if (number === winner) {
    return {
      fate: "kept",
      reason: `It won the screening, where it ${screened(candidate)}. Validation found it ${validation?.label}.`,
      effect: edit && { ...edit, basis: "on validation" },
    };
  }
  if (!screening) return { fate: "dropped", reason: "An earlier candidate proposed the same." };
  const won = candidates.find((other) => other.number === winner);
  const lost = won
    ? `Candidate ${round.round}.${winner} won, which ${screened(won)}`
    : `The round kept nothing: ${discarded}`;
  return { fate: "dropped", reason: `In screening it ${screened(candidate)}. ${lost}.` };
}
