import { isRaced, purposes, SIDES } from "../../domain/purpose.js";
import type { RunTask } from "../../domain/run.js";
import { type PassRate, passRate } from "../../search/pass-rate.js";
import type { EpisodeOutline } from "../../store/outlines.js";
import type { RunStatus } from "../status.js";
import { roundsOf } from "./episode-rounds.js";

/** `round` is absent for the two sides of the final test, and `purpose` for an adaptive round. */
export type Score = PassRate & { round?: number; purpose?: string };

type Shares = Map<number, { family: string; share: number }>;

/** For each task with a verdict among these episodes, the share that passed. */
function sharesOf(episodes: readonly EpisodeOutline[], tasks: readonly RunTask[]): Shares {
  const tallies = new Map<number, { passes: number; verdicts: number }>();
  for (const { task, outcome } of episodes) {
    if (outcome !== "pass" && outcome !== "fail") continue;
    const { passes = 0, verdicts = 0 } = tallies.get(task) ?? {};
    tallies.set(task, { passes: passes + Number(outcome === "pass"), verdicts: verdicts + 1 });
  }
  return new Map(
    [...tallies].map(([task, { passes, verdicts }]) => [
      task,
      { family: tasks[task]?.family ?? "", share: passes / verdicts },
    ]),
  );
}

/** No harness runs every task here, so each task counts as it did in the last round that ran it. */
function racedScores(episodes: readonly EpisodeOutline[], tasks: readonly RunTask[]): Score[] {
  const roundOf = roundsOf(episodes);
  const byRound: EpisodeOutline[][] = [];
  for (const episode of episodes.filter(({ purpose }) => isRaced(purpose))) {
    const round = roundOf(episode) ?? 0;
    byRound[round] ??= [];
    byRound[round].push(episode);
  }
  const latest: Shares = new Map();
  return byRound.flatMap((held, round) => {
    for (const [task, share] of sharesOf(held, tasks)) latest.set(task, share);
    return latest.size > 0 ? { round, ...passRate([...latest.values()]) } : [];
  });
}

/** The score of each round that was validated, as the protocol settled it. */
function validatedScores({ history }: RunStatus, tasks: readonly RunTask[]): Score[] {
  const validating = tasks.filter(({ split }) => split === "validation");
  return history.flatMap(({ round, validation }) => {
    if (!validation) return [];
    const share = validation.passed / validation.total;
    const rate = passRate(validating.map(({ family }) => ({ family, share })));
    return { round, purpose: purposes.validation(round), ...rate };
  });
}

export function scoresOf(
  status: RunStatus<"evolution">,
  protocol: "adaptive" | "paper",
  episodes: readonly EpisodeOutline[],
  tasks: readonly RunTask[],
): Score[] {
  const tested = (status.result ? SIDES : []).map(purposes.test).flatMap((purpose) => {
    const held = episodes.filter(
      (episode) => episode.purpose === purpose && tasks[episode.task]?.split === "test",
    );
    const shares = [...sharesOf(held, tasks).values()];
    return shares.length > 0 ? { purpose, ...passRate(shares) } : [];
  });
  const rounds =
    protocol === "paper" ? validatedScores(status, tasks) : racedScores(episodes, tasks);
  return [...rounds, ...tested];
}
