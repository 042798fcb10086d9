import type { ReactNode } from "react";
import type { Remark, Trace, TraceStep } from "../../../client/index.js";
import { Badge } from "../parts/badge.js";
import { LongText } from "../parts/long-text.js";

const SPEAKERS: Record<Remark["kind"], string> = {
  said: "Agent",
  thought: "Thinks",
  hook: "Harness",
  "hook failure": "Harness",
  restart: "Pawl",
};
const NOTABLE_MS = 1000;

export type Mark = "cause" | "suspect" | "needed";

/** What minimization and attribution found of a step. */
export function markOf({ attribution }: Trace, step: number): Mark | undefined {
  const { suspect, steps = [] } = attribution ?? {};
  if (suspect?.step === step) return suspect.confirmed ? "cause" : "suspect";
  return steps.includes(step) ? "needed" : undefined;
}

export function Remarks({ remarks }: { remarks: readonly Remark[] }): ReactNode {
  return [...remarks.entries()].map(([position, { kind, text }]) => (
    <div key={position} className={`remark ${kind}`}>
      <b>{SPEAKERS[kind]}</b>
      <LongText text={text} lines={4} className="words" />
    </div>
  ));
}

type StepProps = { step: TraceStep; mark: Mark | undefined; children?: ReactNode };

/** `children` are its buttons. */
export function Step({ step, mark, children }: StepProps): ReactNode {
  const { number, remarks, tool, label, output, blocked, exitCode, durationMs, edits } = step;
  return (
    <article className={`step ${mark ?? ""}`} aria-label={`Step ${number}`} tabIndex={-1} data-row>
      <b className="step-number">{number}</b>
      <div>
        <Remarks remarks={remarks} />
        <div className="call">
          <LongText text={tool === "bash" ? `$ ${label}` : label} lines={12} className="command" />
          <div className="buttons">
            {mark && (
              <span className={`badge ${mark === "needed" ? "accent" : "bad"}`}>{mark}</span>
            )}
            {blocked && <Badge of="blocked" />}
            {edits && <Badge of="edits" />}
            {Boolean(exitCode) && <span className="badge warn">exit {exitCode}</span>}
            {durationMs >= NOTABLE_MS && <small>{(durationMs / 1000).toFixed(1)} s</small>}
            {children}
          </div>
        </div>
        <LongText text={output} />
      </div>
    </article>
  );
}
