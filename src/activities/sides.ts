import type { Outcome, PairedOutcomes } from "../domain/comparison.js";
import type { Arm } from "../domain/episode.js";
import type { Split } from "../domain/task.js";
import type { Episode } from "../store/episodes.js";
import type { RunContext } from "./run-context.js";

/** One side of a comparison. */
export type Side = Arm & { episodes: Episode[] };

export function outcomeOf({ grade }: Episode): Outcome {
  return grade?.outcome ?? "error";
}

export async function readSide(run: RunContext, arm: Arm): Promise<Side> {
  return { ...arm, episodes: await run.store.episodes.list(run.id, arm.purpose) };
}

export function pairUp(
  run: RunContext,
  baseline: Side,
  candidate: Side,
  split?: Split,
): PairedOutcomes[] {
  const byTask = ({ episodes }: Side): Outcome[][] => {
    const outcomes = run.tasks.map((): Outcome[] => []);
    for (const episode of episodes) outcomes[episode.task]?.push(outcomeOf(episode));
    return outcomes;
  };
  const [before, after] = [byTask(baseline), byTask(candidate)];
  return run.tasks.flatMap(({ id, family, split: own }, task) =>
    own === split
      ? { task: id, family, baseline: before[task] ?? [], candidate: after[task] ?? [] }
      : [],
  );
}
