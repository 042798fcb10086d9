import type { ReactNode } from "react";
import { Link } from "wouter";
import { addresses } from "../../wording/addresses.js";
import { capital } from "../../wording/format.js";
import { isOpen } from "../../wording/run.js";
import { type Output, useRead } from "./api.js";
import { Badge } from "./parts/badge.js";
import { Empty, Loaded } from "./parts/loaded.js";
import { Shell } from "./parts/shell.js";
import { When } from "./parts/when.js";
import { RunControls } from "./run/controls.js";
import { Meters, Stage } from "./run/progress.js";

function RunRow({ run }: { run: Output<"runs">[number] }): ReactNode {
  const { id, kind, state, result, executor, experiment, startedAt, note, qa, agreement } = run;
  return (
    <li className="run-row" aria-label={id}>
      <div>
        <h2>
          <Link href={addresses.run(id)} data-row>
            {id}
          </Link>{" "}
          <Badge of={state} />
        </h2>
        <small>
          {kind === "qa" ? "watch" : kind} · <When at={startedAt} />
          {experiment && (
            <>
              {" · in "}
              <Link href={addresses.experiment(experiment)}>{experiment}</Link>
            </>
          )}
        </small>
        <small className="clamped" title={executor}>
          {executor}
        </small>
      </div>
      <div>
        {result.text && <strong className={`result ${result.tone}`}>{result.text}</strong>}
        <Stage run={run} />
        {agreement && <p>{capital(agreement)}</p>}
        {qa && (
          <small className="clamped">
            <Link href={addresses.run(id, "findings")}>QA: {qa.tally}</Link>
          </small>
        )}
        {note && (
          <small className="clamped" title={note}>
            {note}
          </small>
        )}
      </div>
      <Meters run={run} />
      <div className="buttons">{isOpen(run) && <RunControls run={run} />}</div>
    </li>
  );
}

export function RunList(): ReactNode {
  const runs = useRead("runs", {}, true);
  return (
    <Shell trail={[]}>
      <Loaded query={runs}>
        {(all) => (
          <div className="body">
            <div className="stack">
              <h1>Runs</h1>
              {all.length === 0 ? (
                <Empty>
                  No runs yet. <code>pawl demo</code> makes one, and it will show here.
                </Empty>
              ) : (
                <ul className="card flush">
                  {[...all.filter(isOpen), ...all.filter((run) => !isOpen(run))].map((run) => (
                    <RunRow key={run.id} run={run} />
                  ))}
                </ul>
              )}
            </div>
          </div>
        )}
      </Loaded>
    </Shell>
  );
}
