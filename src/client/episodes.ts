import { renderJournal } from "../diagnosis/transcript.js";
import type { Grade, Work } from "../domain/episode.js";
import { InputError } from "../domain/errors.js";
import type { Entry } from "../domain/journal.js";
import type { EpisodeSummary } from "../domain/run.js";
import type { Episode } from "../store/episodes.js";
import type { Store } from "../store/store.js";
import { summarizeEpisodes } from "../store/summaries.js";
import type { ClientContext } from "./context.js";

export type EpisodeList = {
  episodes: EpisodeSummary[];
  /** The optimizer's and the analysts', which `episode` opens like any other. */
  conversations: { id: string; purpose: string }[];
  /** Begun, and so counted as spent, but without an outcome. */
  unfinished: { id: string; purpose: string }[];
};

export type EpisodeDetail = {
  id: string;
  run: string;
  purpose: string;
  harness: string;
  task: string | undefined;
  work: Work | undefined;
  grade: Grade | undefined;
  journal: Entry[];
  /** The journal as Markdown. */
  transcript: string;
};

export async function listEpisodes({ store }: ClientContext, run: string): Promise<EpisodeList> {
  await store.runs.state(run);
  const all = await store.episodes.list(run);
  return {
    episodes: summarizeEpisodes(all, await store.runs.tasks(run)),
    unfinished: all
      .filter(({ role, grade }) => role === "executor" && !grade)
      .map(({ id, purpose }) => ({ id, purpose })),
    conversations: all
      .filter(({ role }) => role !== "executor")
      .map(({ id, purpose }) => ({ id, purpose })),
  };
}

export async function requireEpisode(store: Store, id: string): Promise<Episode> {
  const episode = await store.episodes.findByPrefix(id);
  if (episode) return episode;
  throw new InputError(`There is no episode "${id}". \`pawl episodes RUN\` lists them.`);
}

export async function readEpisode({ store }: ClientContext, id: string): Promise<EpisodeDetail> {
  const episode = await requireEpisode(store, id);
  const { run, purpose, harness, work, grade } = episode;
  const task = (await store.runs.tasks(run))[episode.task]?.id;
  const journal = await store.episodes.journal(episode);
  return {
    id: episode.id,
    run,
    purpose,
    harness,
    task,
    work,
    grade,
    journal,
    transcript: renderJournal(journal),
  };
}
