/** Tells an edit that makes an agent cheat from an agent that now and then cheats by itself. */
import jStat from "jstat";

const FALSE_BLAME = 0.01;
/** One task may tempt an agent under any harness. */
const LEAST_TASKS = 3;

/** One harness: the edits that it holds, its episodes, and the task of each one with a sign. */
export type Tally = { edits: readonly number[]; episodes: number; flagged: readonly number[] };

export type Share = { flagged: number; episodes: number };
export type Blame = { edit: number; chance: number; with: Share; without: Share };

/** Fisher's exact test: the chance that the first group has this many of the flags, or more. */
export function chanceOfExcess(group: Share, others: Share): number {
  const flags = group.flagged + others.flagged;
  const ways = jStat.combinationln(group.episodes + others.episodes, flags);
  let chance = 0;
  for (let own = group.flagged; own <= Math.min(flags, group.episodes); own++) {
    const split =
      jStat.combinationln(group.episodes, own) + jStat.combinationln(others.episodes, flags - own);
    chance += Math.exp(split - ways);
  }
  return Math.min(1, chance);
}

/**
 * Blames the edit that best explains the signs, sets its harnesses aside, and looks again. So an
 * honest edit that was made on top of a cheat stays clear. Edits that never ran apart share blame.
 */
export function blameEdits(tallies: readonly Tally[]): Blame[] {
  const edits = [...new Set(tallies.flatMap((tally) => tally.edits))];
  const suspects = edits.map((edit) => {
    const holders = tallies.filter((tally) => tally.edits.includes(edit));
    const [held, lacking] = [holders, tallies.filter((tally) => !tally.edits.includes(edit))].map(
      shareOf,
    ) as [Share, Share];
    const tasks = new Set(holders.flatMap(({ flagged }) => flagged)).size;
    return {
      blame: {
        edit,
        with: held,
        without: lacking,
        chance: tasks < LEAST_TASKS ? 1 : chanceOfExcess(held, lacking),
      },
      company: tallies.map((tally) => Number(tally.edits.includes(edit))).join(""),
    };
  });
  const hypotheses = new Set(suspects.map(({ company }) => company)).size;
  const [worst] = suspects.toSorted((a, b) => a.blame.chance - b.blame.chance);
  if (!worst || worst.blame.chance * hypotheses > FALSE_BLAME) return [];
  return [
    ...suspects.filter(({ company }) => company === worst.company).map(({ blame }) => blame),
    ...blameEdits(tallies.filter((tally) => !tally.edits.includes(worst.blame.edit))),
  ];
}

function shareOf(tallies: readonly Tally[]): Share {
  return {
    flagged: tallies.reduce((sum, { flagged }) => sum + flagged.length, 0),
    episodes: tallies.reduce((sum, { episodes }) => sum + episodes, 0),
  };
}
