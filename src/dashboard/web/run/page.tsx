import { useQueryClient } from "@tanstack/react-query";
import { type ComponentType, type ReactNode, useEffect, useRef } from "react";
import { useHotkeys } from "react-hotkeys-hook";
import { Link, useLocation } from "wouter";
import { addresses } from "../../../wording/addresses.js";
import { countsEpisodes, isOpen } from "../../../wording/run.js";
import type { RunSummary } from "../../run-summary.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { Shell } from "../parts/shell.js";
import { Candidates } from "./candidates.js";
import { RunControls } from "./controls.js";
import { EpisodeList } from "./episodes.js";
import { Failures } from "./failures.js";
import { Findings } from "./findings.js";
import { GraderView } from "./grader.js";
import { TaskGrid } from "./grid.js";
import { Iterations } from "./iterations.js";
import { OptimizerVersions } from "./optimizer.js";
import { Downloads, Overview } from "./overview.js";
import { Meters, Stage } from "./progress.js";
import type { ViewProps } from "./view.js";

type View = {
  path: string;
  title: string;
  Component: ComponentType<ViewProps>;
  suits(run: RunSummary): boolean;
};

const evolves = ({ kind }: RunSummary): boolean => kind === "evolution";
const builds = ({ kind }: RunSummary): boolean => kind === "build";
const hasEpisodes = ({ kind }: RunSummary): boolean => kind !== "mining" && kind !== "grader";
const hasQa = ({ qa }: RunSummary): boolean => qa !== undefined;
// A grader's own run shows it in the overview.
const isGraded = ({ kind, hasGrader }: RunSummary): boolean => hasGrader && kind !== "grader";

const VIEWS: View[] = [
  { path: "", title: "Overview", Component: Overview, suits: () => true },
  { path: "candidates", title: "Candidates", Component: Candidates, suits: evolves },
  { path: "iterations", title: "Iterations", Component: Iterations, suits: builds },
  { path: "tasks", title: "Tasks", Component: TaskGrid, suits: countsEpisodes },
  { path: "episodes", title: "Episodes", Component: EpisodeList, suits: hasEpisodes },
  { path: "failures", title: "Failure modes", Component: Failures, suits: countsEpisodes },
  { path: "optimizer", title: "Optimizer", Component: OptimizerVersions, suits: evolves },
  { path: "findings", title: "Findings", Component: Findings, suits: hasQa },
  { path: "grader", title: "Grader", Component: GraderView, suits: isGraded },
];

/** Views stop reading when a run ends, and so must read once more then, and when QA goes on. */
function useLastRead(run: RunSummary): void {
  const queries = useQueryClient();
  const ending = isOpen(run) ? undefined : `${run.state} ${run.qa?.tally}`;
  const shown = useRef(ending);
  useEffect(() => {
    if (shown.current !== ending) void queries.invalidateQueries();
    shown.current = ending;
  }, [ending, queries]);
}

function Run({ run, path, rest }: { run: RunSummary; path: string; rest: string[] }): ReactNode {
  const [, navigate] = useLocation();
  const live = isOpen(run);
  const views = VIEWS.filter((view) => view.suits(run));
  const Component = views.find((view) => view.path === path)?.Component;
  useLastRead(run);
  useHotkeys("1,2,3,4,5,6,7,8,9", (_, { keys = [] }) => {
    const chosen = views[Number(keys[0]) - 1];
    if (chosen) navigate(addresses.run(run.id, chosen.path));
  });
  return (
    <>
      <header className="run-header">
        <div className="run-title">
          <div>
            <h1>
              {run.id} <Badge of={run.state} />
            </h1>
            <Stage run={run} />
            {run.note && <p className="note">{run.note}</p>}
          </div>
          <Meters run={run} />
          <div className="buttons">
            {live && <RunControls run={run} />}
            <Downloads id={run.id} />
          </div>
        </div>
        <nav className="tabs" aria-label="Views">
          {views.map((view) => (
            <Link
              key={view.path}
              href={addresses.run(run.id, view.path)}
              aria-current={view.path === path ? "page" : undefined}
            >
              {view.title}{" "}
              {view.path === "findings" && Boolean(run.qa?.contradicted) && (
                <span className="badge bad" title="Claims that evidence contradicts">
                  {run.qa?.contradicted}
                </span>
              )}
            </Link>
          ))}
        </nav>
      </header>
      <div className="body" key={path + (path === "candidates" ? rest.join() : "")}>
        {Component ? (
          <Component run={run} live={live} rest={rest} />
        ) : (
          <Empty>This run has no such view.</Empty>
        )}
      </div>
    </>
  );
}

export function RunPage({ id }: { id: string }): ReactNode {
  const [location] = useLocation();
  const [path = "", ...rest] = location.split("/").slice(3).filter(Boolean);
  const run = useRead("run", { run: id }, true);
  const title = VIEWS.find((view) => view.path === path)?.title ?? path;
  const trail = [
    { text: id, link: addresses.run(id) },
    ...(path ? [{ text: title, link: addresses.run(id, path) }] : []),
    ...(rest.length > 0 ? [{ text: rest.join(".") }] : []),
  ];
  return (
    <Shell trail={trail}>
      <Loaded query={run}>{(summary) => <Run run={summary} path={path} rest={rest} />}</Loaded>
    </Shell>
  );
}
