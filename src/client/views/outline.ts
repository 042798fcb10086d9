import type { Outcome } from "../../domain/comparison.js";
import type { Split } from "../../domain/task.js";
import type { EpisodeOutline } from "../../store/outlines.js";
import type { Store } from "../../store/store.js";
import { roundsOf } from "./episode-rounds.js";
import { type NamedHarness, nameHarnesses, nameOf } from "./harness-names.js";
import { attributionKeys } from "./trace.js";

export type EpisodeRow = Pick<EpisodeOutline, "id" | "role" | "purpose" | "tokens"> & {
  /** Positions in the outline's lists, or -1. Only the executor's episodes have a harness. */
  task: number;
  harness: number;
  round: number | undefined;
  outcome: Outcome | undefined;
  minimized: boolean | undefined;
};

export type RunOutline = {
  tasks: { id: string; split: Split | undefined }[];
  /** Those that have run. */
  harnesses: NamedHarness[];
  /** By round, and then by purpose and task. */
  episodes: EpisodeRow[];
};

/** The order of a round's first phases. The rest follow them. */
const PHASES = ["train", "analysis", "candidate", "probe", "screening", "race", "validation"];

function rankOf(purpose: string): number {
  const rank = PHASES.indexOf(purpose.split("/")[0] ?? "");
  return rank < 0 ? PHASES.length : rank;
}

export async function readOutline(store: Store, run: string): Promise<RunOutline> {
  const named = await nameHarnesses(store, run, await store.runs.spec(run));
  const episodes = await store.outlines.episodes(run);
  const diagnosed = await store.outlines.diagnosisKeys(run);
  const roundOf = roundsOf(episodes);

  const used = new Set<string>();
  for (const episode of episodes) {
    if (episode.role !== "executor" || used.has(episode.harness)) continue;
    used.add(episode.harness);
    named.set(episode.harness, nameOf(named, episode));
  }
  const harnesses = [...named.values()].filter(({ hash }) => used.has(hash));
  const positions = new Map(harnesses.map(({ hash }, position) => [hash, position]));

  const rows = episodes.map(
    (episode): EpisodeRow => ({
      id: episode.id,
      role: episode.role,
      purpose: episode.purpose,
      tokens: episode.tokens,
      task: episode.task,
      harness: episode.role === "executor" ? (positions.get(episode.harness) ?? -1) : -1,
      round: roundOf(episode),
      outcome: episode.outcome ?? undefined,
      minimized: attributionKeys(episode).some((key) => diagnosed.has(key)) || undefined,
    }),
  );
  const phases = new Map(
    [...new Set(rows.map(({ purpose }) => purpose))]
      .sort((a, b) => rankOf(a) - rankOf(b) || a.localeCompare(b, "en", { numeric: true }))
      .map((purpose, position) => [purpose, position]),
  );
  const place = ({ round }: EpisodeRow): number => round ?? Number.MAX_SAFE_INTEGER;
  const byPurpose = (a: EpisodeRow, b: EpisodeRow): number =>
    (phases.get(a.purpose) ?? 0) - (phases.get(b.purpose) ?? 0);
  return {
    tasks: (await store.runs.tasks(run)).map(({ id, split }) => ({ id, split })),
    harnesses,
    episodes: rows.sort((a, b) => place(a) - place(b) || byPurpose(a, b) || a.task - b.task),
  };
}
