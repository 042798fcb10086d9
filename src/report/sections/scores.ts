import type { RunFacts } from "../../client/index.js";
import { addresses } from "../../wording/addresses.js";
import { plural } from "../../wording/format.js";
import { type ScorePoint, type Section, section } from "../document.js";

const BASIS = {
  paper: "Each round shows its harness on the validation tasks.",
  adaptive:
    "The search runs many harnesses, mostly on tasks that may fail. A round shows how the tasks run so far did when they last ran, which is no verdict.",
};

export function scoresOf({ status, scores, settings }: RunFacts): Section[] {
  if (scores.length === 0) return [];
  const points = scores.map(({ round, purpose, score, interval, tasks }): ScorePoint => {
    const tested = round === undefined;
    const side = purpose?.endsWith("baseline") ? "Before" : "After";
    return {
      series: tested ? "test" : "rounds",
      label: tested ? side : String(round),
      detail: `${tested ? `Test, ${side.toLowerCase()}` : `Round ${round}`}, ${plural(tasks, "task")}`,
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
