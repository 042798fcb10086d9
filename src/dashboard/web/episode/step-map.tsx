import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Trace, TraceStep } from "../../../client/index.js";
import { addresses } from "../../../wording/addresses.js";
import { clip } from "../../../wording/format.js";
import { markOf } from "./step.js";

/** More would be too thin to hit, so neighbours share a tick. */
const MOST_TICKS = 120;
const MOST_NUMBERED = 20;
const KINDS = ["cause", "suspect", "needed", "hook", "edit", "plain"];

function kindOf(trace: Trace, step: TraceStep): string {
  const hooked = step.remarks.some(({ kind }) => kind.startsWith("hook"));
  return markOf(trace, step.number) ?? (hooked ? "hook" : step.edits ? "edit" : "plain");
}

/** The whole episode in one strip. A tick leads to its most notable step. */
export function StepMap({ trace }: { trace: Trace }): ReactNode {
  const size = Math.ceil(trace.steps.length / MOST_TICKS);
  const ticks: { step: TraceStep; kind: string }[] = [];
  for (const [index, step] of trace.steps.entries()) {
    const [tick, kind] = [Math.floor(index / size), kindOf(trace, step)];
    const held = ticks[tick];
    if (!held || KINDS.indexOf(kind) < KINDS.indexOf(held.kind)) ticks[tick] = { step, kind };
  }
  return (
    <nav className="step-map" aria-label="All steps">
      {ticks.map(({ step, kind }) => (
        <Link
          key={step.number}
          href={addresses.episode(trace.id, step.number)}
          replace
          className={kind}
          tabIndex={-1}
          title={`${step.number}${kind === "plain" ? "" : ` (${kind})`}: ${clip(step.label, 80)}`}
        >
          {ticks.length <= MOST_NUMBERED && step.number}
        </Link>
      ))}
    </nav>
  );
}
