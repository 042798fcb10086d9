import { type ReactNode, useMemo, useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { Trace, TraceStep } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { count } from "../../../wording/format.js";
import { useRead } from "../api.js";
import { matcherOf, Search, Toggle } from "../parts/filters.js";
import { Empty, Loaded } from "../parts/loaded.js";
import { LongList } from "../parts/long-list.js";
import { Shell } from "../parts/shell.js";
import { Cause, canReplay } from "./cause.js";
import { Facts } from "./facts.js";
import { OutcomeOf, particularsOf, trailTo } from "./heading.js";
import { Perturb, ReplayButton } from "./replay.js";
import { markOf, Remarks, Step } from "./step.js";
import { StepMap } from "./step-map.js";

const STEP_HEIGHT = 150;

function Steps({ trace }: { trace: Trace }): ReactNode {
  const { q = "", minimized, step: wanted } = Object.fromEntries(useSearchParams()[0]);
  const [perturbed, setPerturbed] = useState<TraceStep>();
  const steps = useMemo(() => {
    const matches = matcherOf(q);
    return trace.steps.filter(
      ({ number, label, output, remarks }) =>
        (!minimized || markOf(trace, number)) &&
        matches(label, output, ...remarks.map(({ text }) => text)),
    );
  }, [trace, q, minimized]);
  const shown = Number(wanted ?? trace.attribution?.suspect?.step ?? trace.attribution?.steps[0]);
  return (
    <div className="fill">
      <Cause trace={trace} />
      <div className="toolbar">
        <Search label="Search the steps" />
        {Boolean(trace.attribution?.steps.length) && (
          <Toggle name="minimized" label="Minimized trace" />
        )}
        <StepMap trace={trace} />
        <small role="status">
          {count(steps.length)} of {count(trace.steps.length)}
        </small>
      </div>
      <div className="card flush fill">
        {steps.length === 0 && trace.steps.length > 0 && <Empty>No step fits.</Empty>}
        {trace.steps.length === 0 && (
          <div className="closing">
            <Remarks remarks={trace.closing} />
            {trace.closing.length === 0 && <Empty>Nothing has been recorded.</Empty>}
          </div>
        )}
        <LongList
          label="Steps"
          items={steps}
          keyOf={({ number }) => number}
          rowHeight={STEP_HEIGHT}
          shown={steps.findIndex(({ number }) => number === shown)}
        >
          {(step) => (
            <div className={String(step.number) === wanted ? "wanted" : undefined}>
              <Step step={step} mark={markOf(trace, step.number)}>
                {canReplay(trace) && (
                  <button type="button" className="link" onClick={() => setPerturbed(step)}>
                    Perturb
                  </button>
                )}
                <Link
                  href={addresses.episode(trace.id, step.number)}
                  replace
                  aria-label="Link to this step"
                >
                  #
                </Link>
              </Step>
              {step === trace.steps.at(-1) && trace.closing.length > 0 && (
                <div className="closing">
                  <Remarks remarks={trace.closing} />
                </div>
              )}
            </div>
          )}
        </LongList>
      </div>
      {perturbed && (
        <Perturb episode={trace.id} step={perturbed} onClose={() => setPerturbed(undefined)} />
      )}
    </div>
  );
}

export function EpisodePage({ id }: { id: string }): ReactNode {
  const query = useRead("trace", { episode: id }, ({ grade }) => !grade);
  return (
    <Shell trail={trailTo(query.data)}>
      <Loaded query={query}>
        {(trace) => (
          <>
            <header className="run-header">
              <div className="run-title">
                <div>
                  <h1>
                    {trace.task?.id ?? trace.purpose} <OutcomeOf trace={trace} />
                  </h1>
                  <small className="clamped">
                    {particularsOf(trace)} {trace.note && `· ${trace.note}`}
                  </small>
                </div>
                <div className="buttons">
                  {canReplay(trace) && <ReplayButton episode={trace.id} />}
                </div>
              </div>
            </header>
            <div className="body">
              <div className={trace.task || trace.grade ? "episode fill" : "fill"}>
                <Steps trace={trace} />
                {(trace.task || trace.grade) && <Facts trace={trace} />}
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Shell>
  );
}
