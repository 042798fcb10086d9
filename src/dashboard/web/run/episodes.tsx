import { type ReactNode, useMemo } from "react";
import { Link, useSearchParams } from "wouter";
import type { EpisodeRow, RunOutline } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { count, plural, shortHash } from "../../../wording/format.js";
import { stateOfEpisode } from "../../../wording/results.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Choice, matcherOf, Search } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { LongList } from "../parts/long-list.js";
import type { ViewProps } from "./view.js";

const ROW_HEIGHT = 38;

function outcomeOf(episode: EpisodeRow): string {
  return stateOfEpisode(episode, episode.outcome);
}

function phaseOf({ purpose }: EpisodeRow): string {
  return purpose.split("/")[0] ?? "";
}

function select({ tasks, harnesses, episodes }: RunOutline, filter: URLSearchParams): EpisodeRow[] {
  const { q = "", task, harness, purpose, round, outcome } = Object.fromEntries(filter);
  const matches = matcherOf(q);
  return episodes.filter(
    (episode) =>
      (!task || tasks[episode.task]?.id === task) &&
      (!harness || harnesses[episode.harness]?.hash.startsWith(harness)) &&
      (!purpose || episode.purpose === purpose || phaseOf(episode) === purpose) &&
      (!round || String(episode.round) === round) &&
      (!outcome || outcomeOf(episode) === outcome) &&
      matches(tasks[episode.task]?.id, episode.purpose, episode.id),
  );
}

function Filters({ outline: { episodes, harnesses } }: { outline: RunOutline }): ReactNode {
  const distinct = (of: (episode: EpisodeRow) => string | number | undefined): string[] =>
    [...new Set(episodes.map(of))].flatMap((value) => value?.toString() ?? []);
  const asTheyAre = (values: string[]): [string, string][] => values.map((value) => [value, value]);
  const rounds = distinct(({ round }) => round).map((round) => [round, `Round ${round}`] as const);
  return (
    <>
      <Search label="Search tasks and ids" />
      <Choice name="outcome" any="Any outcome" options={asTheyAre(distinct(outcomeOf))} />
      <Choice name="purpose" any="Any purpose" options={asTheyAre(distinct(phaseOf))} />
      {rounds.length > 0 && <Choice name="round" any="Any round" options={rounds} />}
      <Choice
        name="harness"
        any="Any harness"
        options={harnesses.map(({ hash, name }) => [shortHash(hash), name])}
      />
    </>
  );
}

function Row({ episode, outline }: { episode: EpisodeRow; outline: RunOutline }): ReactNode {
  const { id, task, harness, purpose, round, tokens, minimized } = episode;
  return (
    <Link href={addresses.episode(id)} className="episode-row" data-row>
      <span>
        <Badge of={outcomeOf(episode)} />
      </span>
      <span>
        {outline.tasks[task]?.id ?? (
          <span className="quiet">{episode.role === "executor" ? "None" : "A conversation"}</span>
        )}{" "}
        {minimized && <span className="badge accent">minimized</span>}
      </span>
      <span>{outline.harnesses[harness]?.name}</span>
      <span>{purpose}</span>
      <span className="number">{round}</span>
      <span className="number">{count(tokens)}</span>
      <code>{id}</code>
    </Link>
  );
}

function Episodes({ outline }: { outline: RunOutline }): ReactNode {
  const [filter] = useSearchParams();
  const shown = useMemo(() => select(outline, filter), [outline, filter]);
  const played = shown.filter(({ role }) => role === "executor").length;
  return (
    <div className="fill">
      <div className="toolbar">
        <Filters outline={outline} />
        {filter.has("task") && <Choice name="task" any="Any task" options={[]} />}
        <small role="status">
          {plural(played, "episode")}
          {played < shown.length && `, ${plural(shown.length - played, "conversation")}`}
        </small>
      </div>
      <div className="card flush fill">
        <div className="episode-row heads">
          <span>Outcome</span>
          <span>Task</span>
          <span>Harness</span>
          <span>Purpose</span>
          <span className="number">Round</span>
          <span className="number">Tokens</span>
          <span>Episode</span>
        </div>
        {shown.length === 0 && <Empty>No episode fits.</Empty>}
        <LongList label="Episodes" items={shown} keyOf={({ id }) => id} rowHeight={ROW_HEIGHT}>
          {(episode) => <Row episode={episode} outline={outline} />}
        </LongList>
      </div>
    </div>
  );
}

export function EpisodeList({ run, live }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("outline", { run: run.id }, live)}>
      {(outline) => <Episodes outline={outline} />}
    </Loaded>
  );
}
