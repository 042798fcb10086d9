import { points } from "./points.js";
import type { Proposal, Round } from "./run.js";

/** An edit and its effect, worded so that nobody has to work it out from scores. */
export type MeasuredEdit = {
  number: number;
  proposal: Proposal;
  kept: boolean;
  difference: number;
  interval: [number, number];
  line: string;
};

export function describeEffect(
  { difference, interval }: Omit<NonNullable<Round["edit"]>, "description">,
  basis: string,
): string {
  const [low, high] = interval.map(points);
  return `${points(difference)} points ${basis} (95% interval ${low} to ${high})`;
}

/** The edit that a round of `paper` kept, or each one that `adaptive` has raced. */
export function measuredEdits({ round, edit, candidates, winner }: Round): MeasuredEdit[] {
  const won = candidates.find(({ number }) => number === winner)?.proposal;
  if (edit && won && winner !== undefined) {
    return [
      {
        ...edit,
        number: winner,
        proposal: won,
        kept: true,
        line: `Round ${round} ${edit.description}: ${describeEffect(edit, "on validation")}`,
      },
    ];
  }
  return candidates.flatMap(({ number, proposal, race }) => {
    if (!proposal || !race?.episodes) return [];
    const effect = describeEffect(race, `in ${race.episodes} episodes`);
    const line = `Round ${round}, candidate ${number} (${race.fate}) ${proposal.edit.description}: ${effect}`;
    return { ...race, number, proposal, kept: race.fate === "kept", line };
  });
}
