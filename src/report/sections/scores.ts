import type { RunFacts } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { plural } from "../../wording/format.js";
import { type ScorePoint, type Section, section } from "../document.js";

const BASIS = {
  paper: "Each round shows its harness on the validation tasks.",
  adaptive:
    "A round's point is not the score of one harness. The search runs many, good and bad, mostly on tasks that fail, and the point pools the latest outcome of each task so far. Only the test compares harnesses.",
};

export function scoresOf({ status, scores, settings }: RunFacts): Section[] {
  if (scores.length === 0) return [];
  const points = scores.map(({ round, purpose, score, interval, tasks }): ScorePoint => {
    const tested = round === undefined;
    const side = purpose?.endsWith("baseline") ? "Before" : "After";
    return {
      series: tested ? "test" : "rounds",
      label: tested ? side : String(round),
      detail: `${tested ? `Test, ${side.toLowerCase()}` : `Round ${round}${purpose ? "" : ", all harnesses"}`}, ${plural(tasks, "task")}`,
      link: addresses.episodes(status.id, {
        ...(purpose ? { purpose } : { round }),
        outcome: score < 1 ? "fail" : undefined,
      }),
      score,
      interval,
    };
  });
  return section("scores", "Scores by round", [
    { kind: "scores", axis: "Round", points },
    `${BASIS[settings.protocol]} The bands are 95% intervals for each score alone.`,
  ]);
}
