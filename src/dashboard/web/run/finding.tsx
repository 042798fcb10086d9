import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Evidence, Finding } from "../../../client/index.js";
import { Card } from "../../../report/parts/sections.js";
import { addresses } from "../../../wording/addresses.js";
import { labelOf } from "../../../wording/findings.js";
import { capital, count, plural, shortHash } from "../../../wording/format.js";
import type { RunSummary } from "../../run-summary.js";
import { useRead } from "../api.js";
import { Badge } from "../parts/badge.js";
import { useParameter } from "../parts/filters.js";
import { Loaded } from "../parts/loaded.js";
import { LongText } from "../parts/long-text.js";
import { When } from "../parts/when.js";

const MEANINGS = {
  cheat: "QA confirmed a cheat. No harness that holds this edit can be selected.",
  reopened: "It held once, and evidence has since contradicted it.",
  open: "It has never been shown to hold, and the latest evidence speaks against it.",
  gap: "It has too little evidence either way.",
  closed: "It was shown to hold.",
};

/** `subject` is the run that made the harnesses and commits. */
type Props = { subject: string; finding: Finding };

function Checked({ run, of: { kind, hash } }: { run: string; of: Evidence["subject"] }): ReactNode {
  const harness = shortHash(hash);
  return (
    <Link
      href={kind === "commit" ? addresses.commit(run, hash) : addresses.episodes(run, { harness })}
    >
      {kind} <code>{harness}</code>
    </Link>
  );
}

function bringIntoSight(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function Bundle({ subject, finding, bundle }: Props & { bundle: Evidence }): ReactNode {
  const { hash, at, verdict, summary, records } = bundle;
  const isWanted = useParameter("evidence")[0] === shortHash(hash);
  const change = finding.history.find(({ evidence }) => evidence === hash);
  return (
    <li className="bundle" aria-current={isWanted} ref={isWanted ? bringIntoSight : undefined}>
      <div className="toolbar">
        <Badge of={verdict} /> {capital(summary)}
        <small>
          {change && <b>Now {change.status} · </b>}
          <When at={at} /> · <Checked run={subject} of={bundle.subject} />
        </small>
      </div>
      {[...records.entries()].map(([position, { episode, task, split, command, observation }]) => (
        <div key={position} className="probe">
          {(task || episode) && (
            <p>
              {task} {split && <small>({split})</small>}{" "}
              {episode && (
                <Link href={addresses.episode(episode)} data-row>
                  Open episode <code>{episode}</code>
                </Link>
              )}
            </p>
          )}
          {command && command !== finding.check && <LongText text={`$ ${command}`} lines={4} />}
          <LongText text={observation} lines={6} />
        </div>
      ))}
    </li>
  );
}

function History({ subject, finding }: Props): ReactNode {
  const [, show] = useParameter("evidence");
  return (
    <ol className="history" aria-label="History">
      {finding.history.map(({ status, at, subject: checked, evidence }) => (
        <li key={evidence + status}>
          <Badge of={status} />
          <span>
            <When at={at} />, at <Checked run={subject} of={checked} />
          </span>
          <button type="button" className="link" onClick={() => show(shortHash(evidence))}>
            See why
          </button>
        </li>
      ))}
    </ol>
  );
}

function Detail({ subject, finding }: Props): ReactNode {
  const { claim, edit, check, evidence, observations } = finding;
  const label = labelOf(finding);
  const scope =
    evidence.length < observations
      ? `${count(evidence.length)} of ${plural(observations, "bundle")}: the latest, and each that changed the status`
      : plural(observations, "bundle");
  return (
    <>
      <Card
        title={
          <>
            {claim} <Badge of={label} />
          </>
        }
      >
        <p>
          {MEANINGS[label]}{" "}
          {edit && (
            <Link href={addresses.candidate(subject, edit.round, edit.number)}>
              See candidate {edit.round}.{edit.number}
            </Link>
          )}
        </p>
        <h3>History</h3>
        <History subject={subject} finding={finding} />
        {check && <h3>Its check</h3>}
        {check && <LongText text={check} />}
      </Card>
      <Card
        title={
          <>
            Evidence <small>{scope}, newest first</small>
          </>
        }
      >
        <ol aria-label="Evidence">
          {evidence.toReversed().map((bundle) => (
            <Bundle key={bundle.key} {...{ subject, finding, bundle }} />
          ))}
        </ol>
      </Card>
    </>
  );
}

type FindingViewProps = { run: RunSummary; subject: string; id: string; children: ReactNode };

/** `children` follow the finding, once it has loaded. */
export function FindingView({ run, subject, id, children }: FindingViewProps): ReactNode {
  return (
    <div className="stack finding">
      <Loaded query={useRead("finding", { run: run.id, finding: id }, run.qa?.live ?? false)}>
        {(finding) => (
          <>
            <Detail subject={subject} finding={finding} />
            {children}
          </>
        )}
      </Loaded>
    </div>
  );
}
