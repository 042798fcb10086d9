import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useMemo, useRef } from "react";
import { Link, useSearchParams } from "wouter";
import type { RunOutline } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { count, plural, shortHash } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { Choice, matcherOf, Search, Toggle } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { type Tallies, type Tally, tallyOutline, totalOf } from "./tally.js";
import type { ViewProps } from "./view.js";

const SIZES = { row: 32, head: 62, column: 116, names: 400 };

function Cell({ tally, about }: { tally: Tally | undefined; about: string }): ReactNode {
  if (!tally) return <span className="unrun" />;
  const { pass, fail, error, telling } = tally;
  const tone = pass === totalOf(tally) ? "good" : fail === totalOf(tally) ? "bad" : "warn";
  const words = `${about}: ${pass} passed, ${fail} failed${error > 0 ? `, ${plural(error, "error")}` : ""}${telling.minimized ? ", minimized" : ""}`;
  return (
    <Link
      href={addresses.episode(telling.id)}
      className={`cell ${tone}`}
      title={words}
      aria-label={words}
    >
      {totalOf(tally) === 1 ? telling.outcome : `${pass}/${totalOf(tally)}${error > 0 ? "!" : ""}`}
      {telling.minimized && <i />}
    </Link>
  );
}

type GridProps = {
  run: string;
  outline: RunOutline;
  tallies: Tallies;
  /** Positions in the outline. */
  rows: number[];
  columns: number[];
};

function Grid({ run, outline, tallies, rows, columns }: GridProps): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const shared = { getScrollElement: (): HTMLElement | null => scroller.current, overscan: 3 };
  const down = useVirtualizer({
    ...shared,
    count: rows.length,
    estimateSize: () => SIZES.row,
    paddingStart: SIZES.head,
  });
  const across = useVirtualizer({
    ...shared,
    horizontal: true,
    count: columns.length,
    estimateSize: () => SIZES.column,
    paddingStart: SIZES.names,
  });
  const shown = across.getVirtualItems().flatMap(({ index, start }) => {
    const position = columns[index] ?? -1;
    const harness = outline.harnesses[position];
    return harness ? { ...harness, position, style: { left: start, width: SIZES.column } } : [];
  });
  const names = { width: SIZES.names };
  return (
    <section ref={scroller} className="card flush grid" aria-label="Tasks against harnesses">
      <div style={{ height: down.getTotalSize(), width: across.getTotalSize() }}>
        <div className="grid-row heads" style={{ height: SIZES.head }}>
          <div className="grid-name" style={names}>
            <span>Task</span>
            <span>Split</span>
            <span>Any harness</span>
          </div>
          {shown.map(({ hash, name, position, style }) => {
            const tally = tallies.harnesses.get(position);
            return (
              <Link
                key={hash}
                href={addresses.episodes(run, { harness: shortHash(hash) })}
                style={style}
                title={name}
              >
                <b>{name}</b>
                <small>{tally && `${count(tally.pass)}/${count(totalOf(tally))}`}</small>
              </Link>
            );
          })}
        </div>
        {down.getVirtualItems().map(({ index, start }) => {
          const task = rows[index] ?? -1;
          const { id = "", split } = outline.tasks[task] ?? {};
          return (
            <div key={task} className="grid-row" style={{ top: start, height: SIZES.row }}>
              <div className="grid-name" style={names}>
                <Link href={addresses.episodes(run, { task: id })} title={id} data-row>
                  {id}
                </Link>
                <small>{split}</small>
                <Cell tally={tallies.tasks.get(task)} about={id} />
              </div>
              {shown.map(({ hash, name, position, style }) => (
                <div key={hash} style={style}>
                  <Cell tally={tallies.cell(task, position)} about={`${id} with ${name}`} />
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </section>
  );
}

function FilteredGrid({ run, outline }: Pick<GridProps, "run" | "outline">): ReactNode {
  const { tasks, harnesses } = outline;
  const { q = "", split, failing, all } = Object.fromEntries(useSearchParams()[0]);
  const tallies = useMemo(() => tallyOutline(outline), [outline]);
  const matches = matcherOf(q);
  const rows = [...tasks.keys()].filter(
    (task) =>
      matches(tasks[task]?.id) &&
      (!split || tasks[task]?.split === split) &&
      (!failing || tallies.tasks.get(task)?.fail),
  );
  const columns = [...harnesses.keys()].filter((position) => all || harnesses[position]?.main);
  const splits = [...new Set(tasks.flatMap((task) => task.split ?? []))];
  return (
    <div className="fill">
      <div className="toolbar">
        <Search label="Search tasks" />
        {splits.length > 0 && (
          <Choice name="split" any="Any split" options={splits.map((name) => [name, name])} />
        )}
        <Toggle name="failing" label="With a failure" />
        {harnesses.some(({ main }) => !main) && (
          <Toggle name="all" label={`All ${count(harnesses.length)} harnesses`} />
        )}
        <small role="status">
          {plural(rows.length, "task")}. A cell counts passes, and opens a failure.{" "}
          <i className="dot" /> marks a minimized trace.
        </small>
      </div>
      {rows.length > 0 ? (
        <Grid {...{ run, outline, tallies, rows, columns }} />
      ) : (
        <Empty>No task fits.</Empty>
      )}
    </div>
  );
}

export function TaskGrid({ run, live }: ViewProps): ReactNode {
  return (
    <Loaded query={useRead("outline", { run: run.id }, live)}>
      {(outline) => <FilteredGrid run={run.id} outline={outline} />}
    </Loaded>
  );
}
