import type { EpisodeRow, RunOutline } from "../../../client/index.js";

/** Some episodes' outcomes, and the one of them that is most worth opening. */
export type Tally = { pass: number; fail: number; error: number; telling: EpisodeRow };

export type Tallies = {
  tasks: Map<number, Tally>;
  harnesses: Map<number, Tally>;
  cell(task: number, harness: number): Tally | undefined;
};

/** A failure says more than a pass, and a minimized one most. */
function interestOf({ outcome, minimized }: EpisodeRow): number {
  return { fail: 4, error: 2, pass: 0 }[outcome ?? "pass"] + (minimized ? 1 : 0);
}

function add(tallies: Map<number, Tally>, key: number, episode: EpisodeRow): void {
  const tally = tallies.get(key) ?? { pass: 0, fail: 0, error: 0, telling: episode };
  if (episode.outcome) tally[episode.outcome] += 1;
  if (interestOf(episode) >= interestOf(tally.telling)) tally.telling = episode;
  tallies.set(key, tally);
}

export function tallyOutline(outline: RunOutline): Tallies {
  const [tasks, harnesses, cells] = [new Map(), new Map(), new Map<number, Tally>()];
  const keyOf = (task: number, harness: number): number =>
    task * outline.harnesses.length + harness;
  for (const episode of outline.episodes) {
    if (episode.harness < 0 || !episode.outcome) continue;
    add(tasks, episode.task, episode);
    add(harnesses, episode.harness, episode);
    add(cells, keyOf(episode.task, episode.harness), episode);
  }
  return { tasks, harnesses, cell: (task, harness) => cells.get(keyOf(task, harness)) };
}

export function totalOf({ pass, fail, error }: Tally): number {
  return pass + fail + error;
}
