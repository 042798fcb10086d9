import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Trace } from "../../../client/index.js";
import { present } from "../../../report/document.js";
import { Card, Chips } from "../../../report/parts/sections.js";
import { addresses } from "../../../wording/addresses.js";
import { capital, count } from "../../../wording/format.js";
import { describeFiring } from "../../../wording/grader.js";
import { Badge } from "../parts/badge.js";
import { LongText } from "../parts/long-text.js";

const SHOWN_SIBLINGS = 8;
const SHOWN_TESTS = 8;

export function FailedTests({ names }: { names: readonly string[] }): ReactNode {
  return (
    names.length > 0 && (
      <ul className="failed-tests">
        {[...new Set(names)].slice(0, SHOWN_TESTS).map((name) => (
          <li key={name} className="clamped" title={name}>
            {name}
          </li>
        ))}
        {names.length > SHOWN_TESTS && <li>and {count(names.length - SHOWN_TESTS)} more</li>}
      </ul>
    )
  );
}

function Grading({ trace: { grade, work, steps } }: { trace: Trace }): ReactNode {
  if (!grade) return null;
  const { reason, failedTests, passedTests, errors, restored = [], log, grader } = grade;
  const tests = failedTests.length + passedTests.length;
  const remarks = present([
    reason && `${capital(reason)}.`,
    grader && `Grader ${grader.version} said ${grader.decision}: ${describeFiring(grader)}.`,
    tests > 0 && `${count(passedTests.length)} of ${count(tests)} tests passed.`,
    work && work.ending !== "submitted" && `It ended by ${work.problem ?? work.ending}.`,
    work &&
      steps.some(({ edits }) => edits) &&
      (work.checked ? "It checked its last edit." : "It ran no check after its last edit."),
    restored.length > 0 && `Grading undid its changes to ${restored.join(", ")}.`,
  ]);
  return (
    <Card title="Grading">
      <p>{remarks.join(" ")}</p>
      <FailedTests names={failedTests} />
      {!reason && <LongText text={errors.join("\n")} lines={4} />}
      {log && (
        <details>
          <summary>The verifier's output</summary>
          <LongText text={log} lines={40} />
        </details>
      )}
    </Card>
  );
}

function Siblings({
  trace: { id, run, task, grade, siblings, work },
}: {
  trace: Trace;
}): ReactNode {
  if (siblings.length === 0) return null;
  const differs = ({ outcome }: Trace["siblings"][number]): number =>
    Number(outcome !== grade?.outcome);
  return (
    <Card title="Compare with">
      <ul className="siblings">
        {siblings
          .toSorted((a, b) => differs(b) - differs(a))
          .slice(0, SHOWN_SIBLINGS)
          .map((other) => (
            <li key={other.id}>
              <Link href={addresses.versus(id, other.id)}>
                <Badge of={other.outcome} /> {other.harness} <small>{other.purpose}</small>
              </Link>
            </li>
          ))}
      </ul>
      {work?.fork && (
        <Link href={addresses.versus(id, work.fork.source)}>The episode it forks from</Link>
      )}
      <Link href={addresses.episodes(run, { task: task?.id })}>All episodes of this task</Link>
    </Card>
  );
}

/** What stands beside an episode's steps. */
export function Facts({ trace }: { trace: Trace }): ReactNode {
  const changed = trace.work?.changedFiles ?? [];
  return (
    <aside className="stack">
      {trace.task && (
        <Card title="Task">
          <LongText text={trace.task.instruction} lines={6} className="words" />
        </Card>
      )}
      <Grading trace={trace} />
      <Siblings trace={trace} />
      {changed.length > 0 && (
        <Card title="Files changed">
          <Chips tone="neutral" names={changed.map((text) => ({ text }))} />
        </Card>
      )}
    </aside>
  );
}
