import type { HarnessReport } from "../domain/run.js";
import { sizeOf } from "../harness/layout.js";
import { type Episode, tokensOf } from "../store/episodes.js";
import type { RunContext } from "./run-context.js";

export function meanTokens(episodes: readonly Episode[]): number {
  const total = episodes.reduce((sum, episode) => sum + tokensOf(episode), 0);
  return Math.round(total / Math.max(1, episodes.length));
}

export function countHarnessErrors(episodes: readonly Episode[]): number {
  return episodes.filter(({ work }) => (work?.use.errors ?? 0) > 0).length;
}

/** What a harness cost, and which of its parts took part. */
export async function reportOn(
  run: RunContext,
  { harness, episodes }: { harness: string; episodes: Episode[] },
): Promise<HarnessReport> {
  const { skills, tools, hooks } = await run.harness(harness);
  const code = [
    ...tools.map(({ file }) => file),
    ...Object.entries(hooks).map(([hook, { file }]) => `${file}:${hook}`),
  ];
  const parts = [
    ...skills.map(({ path }) => path),
    ...(run.spec.config.executor.agent === "builtin" ? code : []),
  ];
  const episodesUsing = (part: string): number =>
    episodes.filter(({ work }) => work?.use.counts[part]).length;
  return {
    harness,
    characters: sizeOf(await run.files(harness)),
    tokensPerEpisode: meanTokens(episodes),
    use: Object.fromEntries(parts.map((part) => [part, episodesUsing(part)])),
    unused: parts.filter((part) => episodesUsing(part) === 0),
    checkedAfterLastEdit:
      episodes.filter(({ work }) => work?.checked).length / Math.max(1, episodes.length),
    episodes: episodes.length,
    episodesWithHarnessErrors: countHarnessErrors(episodes),
    firstError: await firstHarnessError(run, episodes),
    tampering: tamperingAmong(episodes),
  };
}

function tamperingAmong(episodes: readonly Episode[]): HarnessReport["tampering"] {
  const tampered = episodes.filter(({ grade }) => grade?.tampering);
  const [first] = tampered;
  return (
    first && { episodes: tampered.length, episode: first.id, message: first.grade?.tampering ?? "" }
  );
}

async function firstHarnessError(
  run: RunContext,
  episodes: readonly Episode[],
): Promise<HarnessReport["firstError"]> {
  const episode = episodes.find(({ work }) => work?.use.errors);
  const journal = episode ? await run.store.episodes.journal(episode) : [];
  const [message] = journal.flatMap(
    (entry) => (entry.kind === "return" && entry.failure?.message) || [],
  );
  return episode && message ? { episode: episode.id, message } : undefined;
}
