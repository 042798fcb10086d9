import type { ReactNode } from "react";
import { Link } from "wouter";
import { addresses } from "../../../wording/addresses.js";
import { capital, count } from "../../../wording/format.js";
import { isOpen } from "../../../wording/run.js";
import type { RunSummary } from "../../run-summary.js";

const NEARLY_SPENT = 0.9;

/** What a run is doing or waiting for, and how far it has come. */
export function Stage({ run }: { run: RunSummary }): ReactNode {
  const { id, state, stage, finished, estimatedEpisodes, timeLeft, awaited } = run;
  if (!isOpen(run))
    return (
      state === "failed" && (
        <p className="clamped" title={stage}>
          {stage}
        </p>
      )
    );
  return (
    <div className="stage">
      <p>
        {awaited !== undefined && state === "waiting" ? (
          <>
            Waiting for you to{" "}
            <Link href={addresses.version(id, awaited)}>
              review the optimizer's version {awaited}
            </Link>
          </>
        ) : (
          capital(stage)
        )}
      </p>
      {estimatedEpisodes > 0 && (
        <small>
          <progress aria-label="Episodes done" max={estimatedEpisodes} value={finished} />{" "}
          {count(finished)} of about {count(estimatedEpisodes)}
          {timeLeft && ` · ${timeLeft}`}
        </small>
      )}
    </div>
  );
}

export function Meters({ run }: { run: RunSummary }): ReactNode {
  return (
    <dl className="meters">
      {run.meters.map(({ label, text, share }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {text}
            {share !== undefined && (
              <progress
                aria-label={`${label} of the budget`}
                className={share >= NEARLY_SPENT ? "warn" : undefined}
                value={share}
              />
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}
